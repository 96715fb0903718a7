"""The table of characters and screen time that ends a job."""

import numpy as np

from facenamer.cli.console import clock, print_table, printable
from facenamer.run import Run
from facenamer.script import UNKNOWN


def print_summary(run: Run) -> None:
    seconds = run.show.column("end_s") - run.show.column("start_s")
    name = np.array(run.name, dtype=object)
    tracks_of = {each: (name == each) & run.is_face for each in set(name[run.is_face])}
    order = sorted(tracks_of, key=lambda each: (each == UNKNOWN, -seconds[tracks_of[each]].sum(), each))
    rows = [
        (each, clock(seconds[mine].sum()), mine.sum(), f"{run.confidence[mine].mean():.2f}")
        for each, mine in zip(order, map(tracks_of.__getitem__, order), strict=True)
    ]
    if rows:
        print_table(("Character", "On screen", "Tracks", "Confidence"), rows)
    else:
        print("No faces were found.")
    if run.problems:
        print("\nCould not be read, or not whole:")
        for problem in run.problems.values():
            print(f"  {printable(problem)}")
    print(f"\nResults: {run.folder}\nReport:  {run.folder / 'report.html'}", flush=True)
