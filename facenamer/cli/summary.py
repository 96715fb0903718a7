"""The table of characters and screen time that ends a job."""

from facenamer.appearances.stats import cast_stats
from facenamer.cli.console import clock, print_table
from facenamer.export.stale import STALE_NOTE
from facenamer.run import Run
from facenamer.support.wording import printable

MOST_NOTES = 12


def print_summary(run: Run) -> None:
    _print_characters(run)
    _print_list("Could not be read, or not whole:", list(run.problems.values()))
    # They were said on the way, but a long job's progress scrolls them out of sight.
    notes = [notice for notice in dict.fromkeys(run.notices) if notice not in run.problems.values()]
    heading = "Notes:" if len(notes) <= MOST_NOTES else f"The last {MOST_NOTES} of {len(notes)} notes in the report:"
    _print_list(heading, notes[-MOST_NOTES:])
    if (run.folder / STALE_NOTE).exists():
        print(f"\nEarlier exports are now stale; see {run.folder / STALE_NOTE}")
    print(f"\nResults: {run.folder}\nReport:  {run.folder / 'report.html'}", flush=True)


def _print_characters(run: Run) -> None:
    stats = cast_stats(run)
    rows = []
    for name, seconds in zip(stats.names, stats.screen_s.sum(axis=0), strict=True):
        mine = run.has_name(name)
        if mine.any():
            rows.append((name, clock(seconds), mine.sum(), f"{run.confidence[mine].mean():.2f}"))
    if rows:
        print_table(("Character", "On screen", "Tracks", "Confidence"), rows)
    else:
        print("No faces were found.")


def _print_list(heading: str, items: list[str]) -> None:
    if items:
        print(f"\n{heading}", *(f"  {printable(item)}" for item in items), sep="\n")
