"""The table of characters and screen time that ends a job."""

import numpy as np

from facenamer.appearances.stats import cast_stats
from facenamer.cli.console import clock, print_table, printable
from facenamer.export.stale import STALE_NOTE
from facenamer.run import Run


def print_summary(run: Run) -> None:
    stats = cast_stats(run)
    track_name = np.array(run.name, dtype=object)
    rows = []
    for name, seconds in zip(stats.names, stats.screen_s.sum(axis=0), strict=True):
        mine = (track_name == name) & run.is_face
        if mine.any():
            rows.append((name, clock(seconds), mine.sum(), f"{run.confidence[mine].mean():.2f}"))
    if rows:
        print_table(("Character", "On screen", "Tracks", "Confidence"), rows)
    else:
        print("No faces were found.")
    if run.problems:
        print("\nCould not be read, or not whole:")
        for problem in run.problems.values():
            print(f"  {printable(problem)}")
    if (run.folder / STALE_NOTE).exists():
        print(f"\nEarlier exports are now stale; see {run.folder / STALE_NOTE}")
    print(f"\nResults: {run.folder}\nReport:  {run.folder / 'report.html'}", flush=True)
