"""One episode of a run, as the exports see it."""

import logging
import re
import zlib
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from facenamer import __version__
from facenamer.episode import Episode
from facenamer.errors import InputError
from facenamer.export import EXPORTS, Options
from facenamer.export.clock import Clock
from facenamer.export.contract import track_columns
from facenamer.footage import Ints
from facenamer.run import Run
from facenamer.run.videos import video_fault

if TYPE_CHECKING:
    from facenamer.video import VideoInfo

log = logging.getLogger(__name__)

UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*%]|^[. -]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.I)
LONGEST_NAME_BYTES = 200
ORIGIN_KEYS = ("episode", "video", "checksum", "facenamer", "method", "detector", "embedder")


def file_name(text: str) -> str:
    """Text as one harmless name on any file system. What could mean something else is percent-encoded."""
    safe = UNSAFE_IN_NAME.sub(lambda found: f"%{ord(found[0]):02X}", text)
    encoded = safe.encode()
    if len(encoded) <= LONGEST_NAME_BYTES:
        return safe or "%20"
    ending = f"~{zlib.crc32(encoded):08x}"  # names may differ only in the part that is cut off
    return encoded[: LONGEST_NAME_BYTES - len(ending)].decode(errors="ignore") + ending


@dataclass(frozen=True, eq=False)
class EpisodeView:
    run: Run
    index: int
    fps: float | None = None  # the user's, for imported tracks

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
        rows = zip(*map(_values, columns.values()), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """Which video, release and models the names came from."""
        return {
            "episode": self.episode.id,
            "video": self.episode.video and self.episode.video.name,
            "facenamer": __version__,
            "method": self.run.settings.method,
            **asdict(self.episode.footage.source),
        }

    @property
    def origin(self) -> dict[str, str]:
        """The provenance that fits in a header or a comment."""
        return {key: str(self.provenance[key]) for key in ORIGIN_KEYS if self.provenance[key]}

    def path(self, ending: str, below: str = "") -> Path:
        stem = self.run.folder.joinpath(EXPORTS, below, *map(file_name, self.episode.id.split("/")))
        return Path(f"{stem}{ending}")

    def video(self, purpose: str) -> Path:
        if self.episode.video is None:
            raise InputError(f"{self.episode.id}: has no video, which {purpose} needs")
        if fault := video_fault(self.episode, self.run.settings.cache):
            raise InputError(fault)
        return self.episode.video

    @cached_property
    def video_info(self) -> "VideoInfo | None":
        """For the formats that can be written without the video, and are more exact with it."""
        if self.episode.video is None:
            return None
        if fault := video_fault(self.episode, self.run.settings.cache):
            assumed = "a steady frame rate, square pixels, no sound and no start timecode"
            log.warning("%s. Without it, the export assumes %s", fault, assumed)
            return None
        from facenamer.video import probe

        return probe(self.episode.video)

    @property
    def frame_rate(self) -> float | None:
        return self.episode.footage.source.frame_rate or self.fps

    def needed_frame_rate(self) -> float:
        if not self.frame_rate:
            raise InputError(f"{self.episode.id}: frame numbers need the video's frame rate; add it, as in fps=25")
        return self.frame_rate

    @cached_property
    def _clock(self) -> Clock | None:
        return Clock(self.frame_rate) if self.frame_rate else None

    def timecode(self, time_s: float) -> str | None:
        """Counted from 00:00:00:00 at the video's start. None where the frame rate is not known."""
        return self._clock.timecode(self._clock.frame(time_s)) if self._clock else None


def _values(column: np.ndarray) -> list[Any]:
    """With None for NaN, which JSON does not have."""
    return (np.where(np.isnan(column), np.array(None), column) if column.dtype.kind == "f" else column).tolist()


def views(run: Run, options: Options) -> list[EpisodeView]:
    return [EpisodeView(run, index, options.fps) for index in range(len(run.show.episodes))]
