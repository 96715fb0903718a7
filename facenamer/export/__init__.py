"""A run in the formats of other tools. Each format is a function `(run, options) -> files written`."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from facenamer.errors import InputError, check_choice

if TYPE_CHECKING:
    from facenamer.run import Run

EXPORTS = "exports"
# The module that holds each format's `write_FORMAT`. It is imported only when the format is asked for.
FORMATS = {
    "stats": "summaries",
    "scenes": "summaries",
    "network": "summaries",
    "json": "data",
    "parquet": "data",
    "probabilities": "data",
    "tracks": "reusable",
    "truth": "reusable",
    "eaf": "elan",
    "cvat": "boxes",
    "mot": "boxes",
    "otio": "timelines",
    "srt": "subtitles",
    "vtt": "subtitles",
    "video": "overlay",
    "supercut": "supercut",
    "faces": "crops",
}


@dataclass(frozen=True)
class Options:
    fps: float | None = None  # for imported tracks, which do not state their video's frame rate
    # What a supercut holds; see appearances.Query.
    name: tuple[str, ...] = ()
    speaking: bool = False
    says: str = ""

    def __post_init__(self) -> None:
        if self.fps is not None and not 1 <= self.fps <= 1000:
            raise InputError(f"fps={self.fps}: should be a frame rate from 1 to 1000")


def export_run(
    run: "Run",
    format: str,
    *,
    fps: float | None = None,
    name: str | Sequence[str] = (),
    speaking: bool = False,
    says: str = "",
) -> list[Path]:
    """Write the run to its `exports` folder, and return what was written."""
    from facenamer.export import stale

    check_choice("format", format, FORMATS)
    options = Options(fps, (name,) if isinstance(name, str) else tuple(name), speaking, says)
    write = getattr(importlib.import_module(f"{__name__}.{FORMATS[format]}"), f"write_{format}")
    with stale.recording(run, format, options) as written:
        written.extend(write(run, options))
    return written
