"""Name every face of a show from its subtitles. Importing this package loads nothing heavy."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from facenamer.errors import InputError
from facenamer.support.collector import seldom_collecting

if TYPE_CHECKING:
    from facenamer.export.notebook import Results

__version__ = "0.2.0"
__all__ = ["InputError", "extract", "name", "open_run"]


@seldom_collecting()
def name(path: Path | str, **keys: Any) -> "Results":
    """Name the faces of a video or a show's folder, and write the run. `keys` are those of the command line."""
    from facenamer.export.notebook import Results
    from facenamer.pipeline import name_job
    from facenamer.settings import parse_settings

    return Results.of(name_job(parse_settings({**keys, "input": path})))


@seldom_collecting()
def extract(path: Path | str, **keys: Any) -> "Results":
    """Fill the cache, and write the tracks unnamed."""
    from facenamer.export.notebook import Results
    from facenamer.pipeline import extract_job
    from facenamer.settings import parse_settings

    return Results.of(extract_job(parse_settings({**keys, "input": path})))


def open_run(folder: Path | str, **keys: Any) -> "Results":
    """A finished run, with the corrections made since. Parts of your own run only if `keys` give them again."""
    from facenamer import pipeline
    from facenamer.export.notebook import Results

    return Results.of(pipeline.open_run(folder, **keys))
