"""A run in the formats of other tools. Each format is a function `(run, options) -> files written`."""

import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from facenamer.errors import InputError

if TYPE_CHECKING:
    from facenamer.run import Run

FORMATS = {
    "json": "data",
    "parquet": "data",
    "probabilities": "data",
    "tracks": "reusable",
    "truth": "reusable",
    "eaf": "elan",
    "cvat": "boxes",
    "mot": "boxes",
    "otio": "markers",
    "srt": "subtitles",
    "vtt": "subtitles",
    "video": "burnt_in",
    "faces": "crops",
}


@dataclass(frozen=True)
class Options:
    folder: Path
    fps: float | None = None  # for imported tracks, which do not state their video's frame rate


def export_run(run: "Run", format: str, *, fps: float | None = None) -> list[Path]:
    """Write the run to its `exports` folder, and return what was written."""
    check_format(format)
    if fps is not None and not 1 <= fps <= 1000:
        raise InputError(f"fps={fps}: should be a frame rate from 1 to 1000")
    write = getattr(importlib.import_module(f"{__name__}.{FORMATS[format]}"), f"write_{format}")
    return list(write(run, Options(run.folder / "exports", fps)))


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise InputError(f"format={format}: choose from {', '.join(FORMATS)}")
