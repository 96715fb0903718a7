"""What one part of a video holds, before parts are joined. It is what an interrupted run resumes from."""

from dataclasses import dataclass, fields
from pathlib import Path

from facenamer.errors import InputError
from facenamer.footage import Bools, Floats, Ints
from facenamer.support.archive import read_arrays, write_arrays

SCAN_VERSION = 1


@dataclass(frozen=True, eq=False)
class Scan:
    """Boxes are corners, and all places are in displayed pixels. Tracks are numbered from 0 within the part."""

    span_s: Floats  # [(start, end)]
    time_s: Floats  # [frame]
    until_s: Floats  # [frame]
    cut: Bools  # [frame], before it
    look_frame: Ints  # [look]: the first and last few frames, and a few of every shot
    look_layout: Floats  # [look, cell]
    look_colours: Floats  # [look, bin]
    frame: Ints  # [face], never falling
    track: Ints  # [face]
    box: Floats  # [face, 4]
    score: Floats  # [face]
    landmarks: Floats  # [face, 5, 2]
    lip_motion: Floats  # [face]
    end_looks: Floats  # [track, (first, last), dim], for linking
    sample_track: Ints  # [sample]; tracks that are surely no face have none
    sample_quality: Floats  # [sample]
    sample_descriptor: Floats  # [sample, dim]
    clothing: Floats  # [track, bin], counts
    thumbnail_bytes: Ints  # the tracks' JPEG files, joined
    thumbnail_edges: Ints  # [track + 1]

    def save(self, path: Path) -> None:
        write_arrays(path, SCAN_VERSION, {}, {column.name: getattr(self, column.name) for column in fields(self)})

    @staticmethod
    def load(path: Path) -> "Scan | None":
        """None when it is missing or damaged."""
        try:
            return Scan(**read_arrays(path, SCAN_VERSION)[1])
        except (InputError, TypeError):
            return None
