"""What one segment of a video holds, before segments are joined. The cache keeps it, for resuming and other embedders.

Frames and tracks are numbered from 0 within the segment.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from facenamer.errors import InputError
from facenamer.footage import Bools, Floats, Ints
from facenamer.support.archive import pack_tables, read_arrays, unpack_tables, write_arrays
from facenamer.support.rows import Table, take

SCAN_VERSION = 2
SURE_FOR_S = 0.28  # over two frames at 8 a second


@dataclass(frozen=True, eq=False)
class Timeline:
    """A row for each frame that was sampled."""

    time_s: Floats
    until_s: Floats
    is_after_cut: Bools


@dataclass(frozen=True, eq=False)
class Signatures:
    """A row for the first and last few frames, and for a few of every shot."""

    frame: Ints
    layout: Floats  # [row, cell]
    colours: Floats  # [row, bin]


@dataclass(frozen=True, eq=False)
class Sightings:
    """A row for each face in each frame, by frame, in displayed pixels."""

    frame: Ints
    track: Ints
    box: Floats  # [row, (x0, y0, x1, y1)]
    score: Floats
    landmarks: Floats  # [row, 5, 2]
    lip_motion: Floats


@dataclass(frozen=True, eq=False)
class Samples:
    """A row for each face that is embedded. Tracks that are surely no face have none."""

    frame: Ints
    track: Ints
    quality: Floats
    landmarks: Floats  # [row, 5, 2], in the pixels of the working picture, from which chips are cut
    embedding: Floats  # [row, dim]


@dataclass(frozen=True, eq=False)
class Portraits:
    """A row for each track."""

    clothing: Floats  # [row, bin], counts
    thumbnail: tuple[bytes, ...]  # JPEG


@dataclass(frozen=True, eq=False)
class Appearances:
    """A row for each track: how its first and last faces look, for linking it across the segment's borders."""

    first: Floats  # [row, dim]
    last: Floats


TABLES: dict[str, type] = {
    kind.__name__.lower(): kind for kind in (Timeline, Signatures, Sightings, Samples, Portraits, Appearances)
}


@dataclass(frozen=True, eq=False, repr=False)
class Scan:
    start_s: float
    end_s: float
    embedder_key: str  # of the recipe whose embeddings the samples hold
    timeline: Timeline
    signatures: Signatures
    sightings: Sightings
    samples: Samples
    portraits: Portraits
    appearances: Appearances

    def sample_boxes(self) -> Floats:
        """[sample, (x0, y0, x1, y1)], in displayed pixels."""
        frames = len(self.timeline.time_s)
        seen, sampled = (table.track * frames + table.frame for table in (self.sightings, self.samples))
        order = np.argsort(seen)
        return self.sightings.box[order[np.searchsorted(seen, sampled, sorter=order)]]

    def save(self, path: Path) -> None:
        header = {"start_s": self.start_s, "end_s": self.end_s, "embedder_key": self.embedder_key}
        write_arrays(path, SCAN_VERSION, header, pack_tables(self, TABLES))

    @staticmethod
    def load(path: Path) -> "Scan | None":
        """None when it is missing or damaged."""
        try:
            header, arrays = read_arrays(path, SCAN_VERSION)
        except InputError:
            return None
        return Scan(**header, **unpack_tables(arrays, TABLES))


def concatenate(tables: Sequence[Table]) -> Table:
    """One table with the rows of all."""
    columns = ([getattr(table, column.name) for table in tables] for column in fields(tables[0]))
    return type(tables[0])(*(sum(each, ()) if isinstance(each[0], tuple) else np.concatenate(each) for each in columns))


def of_tracks(table: Table, tracks: Ints) -> Table:
    """The sightings or samples of some tracks, in rising order, which are numbered anew from 0."""
    part = take(table, np.flatnonzero(np.isin(table.track, tracks)))
    return replace(part, track=np.searchsorted(tracks, part.track))


def are_faces(timeline: Timeline, sightings: Sightings, sure_score: float, tracks: int) -> Bools:
    """[track]: the detector was sure of it for more than a moment.

    A track's length says little, since a thing that looks a bit like a face does so for as long as it is in view.
    """
    shown_s = (timeline.until_s - timeline.time_s)[sightings.frame]
    return np.bincount(sightings.track, (sightings.score >= sure_score) * shown_s, tracks) >= SURE_FOR_S
