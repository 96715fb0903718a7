"""One episode of a run, as the exports see it."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from timecode import Timecode

from facenamer import __version__
from facenamer.episode import Episode
from facenamer.errors import InputError
from facenamer.export import Options
from facenamer.export.contract import track_columns
from facenamer.footage import Floats, Ints
from facenamer.run import Run
from facenamer.support.spans import ranges

UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*%]|^[. -]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.I)
LONGEST_NAME_BYTES = 200
ROUNDING_S = 1e-3


def file_name(text: str) -> str:
    """Text as one harmless name on any file system. What could mean something else is percent-encoded."""
    safe = UNSAFE_IN_NAME.sub(lambda found: f"%{ord(found[0]):02X}", text)
    return safe.encode()[:LONGEST_NAME_BYTES].decode(errors="ignore") or "%20"


def provenance(run: Run, episode: Episode) -> dict[str, Any]:
    """Which video, release and models an episode's names came from."""
    source = asdict(episode.footage.source)
    origin = {"episode": episode.id, "video": episode.video and episode.video.name}
    return {**origin, "facenamer": __version__, "method": run.settings.method, **source}


@dataclass(frozen=True, eq=False)
class EpisodeView:
    run: Run
    index: int
    options: Options

    @property
    def episode(self) -> Episode:
        return self.run.show.episodes[self.index]

    @cached_property
    def kept(self) -> Ints:
        """The episode's tracks that are faces, as rows of its footage."""
        return np.flatnonzero(self.run.is_face[self.run.show.rows(self.index)])

    @cached_property
    def tracks(self) -> list[dict[str, Any]]:
        """A row of tracks.csv for each of `kept`."""
        columns = track_columns(self.run, self.index)
        return [
            dict(zip(columns, row, strict=True)) for row in zip(*(c.tolist() for c in columns.values()), strict=True)
        ]

    @property
    def origin(self) -> dict[str, str]:
        """The provenance that fits in a header or a comment."""
        known = provenance(self.run, self.episode)
        keys = ("episode", "video", "checksum", "facenamer", "method", "detector", "embedder")
        return {key: str(known[key]) for key in keys if known[key]}

    def path(self, ending: str, below: str = "") -> Path:
        return Path(f"{self.options.folder.joinpath(below, *map(file_name, self.episode.id.split('/')))}{ending}")

    def video(self, purpose: str) -> Path:
        if self.episode.video is None:
            raise InputError(f"{self.episode.id}: has no video, which {purpose} needs")
        if not self.episode.video.is_file():
            raise InputError(f"{self.episode.video}: is gone, and {purpose} needs it; if it moved, name it again there")
        return self.episode.video

    @property
    def frame_rate(self) -> float | None:
        return self.episode.footage.source.frame_rate or self.options.fps

    @cached_property
    def _clock(self) -> Timecode | None:
        return Timecode(f"{round(self.frame_rate, 3):g}", frames=1) if self.frame_rate else None

    def timecode(self, time_s: float) -> str | None:
        """SMPTE, counted from the video's start; drop-frame at 29.97 and 59.94. None where the rate is not known."""
        if self._clock is None or not self.frame_rate:
            return None
        self._clock.frames = max(round(time_s * self.frame_rate), 0) + 1
        return str(self._clock)

    @cached_property
    def frame_times(self) -> Floats:
        """[frame], each frame's time: the video's own where it is at hand, since its rate may vary."""
        if self.episode.video and self.episode.video.is_file():
            from facenamer.video import frame_times

            return frame_times(self.episode.video)
        if not self.frame_rate:
            raise InputError(f"{self.episode.id}: frame numbers need the video's frame rate; add it, as in fps=25")
        return np.arange(round(self.episode.footage.source.duration_s * self.frame_rate) + 1) / self.frame_rate

    def boxes_by_frame(self) -> tuple[Ints, Ints, Floats]:
        """Every frame of every track, by track: its index in `tracks`, the frame, and its box [row, (x, y, w, h)]."""
        footage, times = self.episode.footage, self.frame_times
        faces, edges = footage.faces, footage.first_face
        start_s, end_s = footage.tracks.start_s[self.kept], footage.tracks.end_s[self.kept]
        first = np.searchsorted(times, start_s - ROUNDING_S).clip(max=len(times) - 1)
        # A track that ends with its shot ends at the time of the next shot's first frame, which is not its own.
        last_seen_s = faces.time_s[edges[self.kept + 1] - 1]
        stop = np.searchsorted(times, np.maximum(end_s - ROUNDING_S, last_seen_s + ROUNDING_S))
        which, frame = ranges(first, np.maximum(stop - first, 1))
        if not len(frame):
            return which, frame, np.zeros((0, 4))
        # Laid end to end on one axis, all tracks are interpolated in one call.
        track, span_s = self.kept[which], np.ptp(faces.time_s) + 1
        at = times[frame].clip(faces.time_s[edges[track]], faces.time_s[edges[track + 1] - 1]) + track * span_s
        known = faces.time_s + faces.track * span_s
        return which, frame, np.stack([np.interp(at, known, side) for side in faces.box.T], axis=1)


def views(run: Run, options: Options) -> Iterator[EpisodeView]:
    return (EpisodeView(run, index, options) for index in range(len(run.show.episodes)))
