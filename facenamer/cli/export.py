"""Write a run to RUN/exports/ in another tool's format. Several formats may be given, with commas.

format=stats|scenes|network         totals for each character; the scenes; who meets and speaks to whom
format=json|parquet|probabilities   the names as data
format=eaf|cvat|mot|otio            for ELAN, CVAT, tracking tools and video editors
format=srt|vtt                      subtitles with speakers
format=video|faces                  names drawn on the video; crops in a folder for each name
format=supercut name=Thom,Celia     their moments together; takes speaking=true and says=WORDS, as `find` does
format=tracks|truth                 the import format; reviewed names for evaluate.py
fps=25                              the frame rate, for imported tracks

Without format=, the exports that corrections have made stale are written again.
"""

import logging
from dataclasses import asdict
from typing import TYPE_CHECKING

from facenamer.cli.arguments import one_word, split_arguments
from facenamer.cli.search_keys import SEARCH_KEYS, search_options
from facenamer.errors import InputError, check_choice
from facenamer.export import EXPORTS, FORMATS, export_run

if TYPE_CHECKING:
    from facenamer.run import Run


log = logging.getLogger(__name__)


def run(arguments: list[str]) -> int:
    from facenamer.pipeline import open_run

    words, keys = split_arguments(arguments, valid=("format", "name", *SEARCH_KEYS))
    formats = keys["format"].lower().split(",") if "format" in keys else []
    for format in formats:
        check_choice("format", format, FORMATS)
    if "supercut" not in formats and (unused := [key for key in ("name", "speaking", "says") if key in keys]):
        raise InputError(f"{unused[0]}= is only for format=supercut")
    options = search_options(keys)
    opened = open_run(one_word(words, "one run's folder"))
    names = [argument.removeprefix("name=") for argument in arguments if argument.startswith("name=")]
    for format in formats:
        print(*export_run(opened, format, name=names, **options), sep="\n")
    return 0 if formats else _renew(opened)


def _renew(run: "Run") -> int:
    """One export that can no longer be made, such as a supercut of somebody who is gone, does not stop the others."""
    from facenamer.export.stale import mark_stale

    if not (run.folder / EXPORTS).is_dir():
        raise InputError(f"format= is missing; choose from {', '.join(FORMATS)}")
    stale = mark_stale(run)
    if not stale:
        print("No export is stale.")
    for format, options in dict.fromkeys((each.format, each.options) for each in stale.values() if each.format):
        try:
            print(*export_run(run, format, **asdict(options)), sep="\n")
        except InputError as error:
            log.warning("%s", error)
    if left := mark_stale(run):
        log.warning("Still stale, to delete or to export with a format=: %s", ", ".join(left))
    return 1 if left else 0
