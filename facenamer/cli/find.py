"""List the stretches of time in which all the people named are on screen together, or search the lines.

speaking=true              only the lines that one of them speaks then
says=WORDS                 the lines that hold these words, and who is on screen; with names, only their lines
format=csv|json|edl|otio   print a file's text, with exact times, in place of the table
fps=25                     the frame rate, for imported tracks
"""

import sys

from facenamer.appearances.search import Query, SpokenLine, Stretch, cast_names, find_lines, find_together
from facenamer.cli.arguments import split_arguments
from facenamer.cli.console import clock, print_table
from facenamer.cli.search_keys import SEARCH_KEYS, search_options
from facenamer.errors import InputError, check_choice
from facenamer.export.found import FOUND_FORMATS, format_found
from facenamer.script import UNKNOWN
from facenamer.support.wording import printable


def run(arguments: list[str]) -> int:
    from facenamer.pipeline import open_run

    words, keys = split_arguments(arguments, valid=("format", *SEARCH_KEYS))
    options = search_options(keys)
    if len(words) < (1 if options["says"] else 2):
        raise InputError("give a run's folder, and at least one name or says=WORDS")
    format = check_choice("format", keys["format"].lower(), FOUND_FORMATS) if "format" in keys else ""
    folder, *names = words
    opened = open_run(folder)
    query = Query(tuple(cast_names(opened, names)), options["speaking"], options["says"])
    if format:
        # UTF-8 whatever the console's encoding, since this goes to a file.
        sys.stdout.buffer.write(format_found(opened, query, format, options["fps"]).encode())
    elif query.is_for_lines:
        _print_lines(find_lines(opened, query))
    else:
        _print_stretches(find_together(opened, query.names), query)
    return 0


def _print_stretches(found: list[Stretch], query: Query) -> None:
    people = printable(" and ".join(query.names))
    if not found:
        print(f"{people}: never on screen{' together' if len(query.names) > 1 else ''}")
        return
    rows = [(episode, clock(start_s), clock(end_s), f"{end_s - start_s:.1f}") for episode, start_s, end_s in found]
    print_table(("Episode", "From", "To", "Seconds"), rows)
    print(f"\n{people}: {clock(sum(each.end_s - each.start_s for each in found))} in all")


def _print_lines(found: list[SpokenLine]) -> None:
    if not found:
        print("No line matches.")
        return
    header = ("Episode", "At", "Speaker", "On screen", "Line")
    rows = [
        (line.episode, clock(line.start_s), line.speaker or UNKNOWN, ", ".join(line.on_screen), line.text)
        for line in found
    ]
    print_table(header, rows, text_columns=len(header))
