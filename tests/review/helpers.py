"""Driving a live run as the page does."""

import csv

import numpy as np

from facenamer.labels.corrections.ledger import save_change, track_records
from facenamer.review.edits import Edit


def until(live, is_done):
    snapshot = live.snapshot
    for _ in range(30):
        if is_done(snapshot):
            return snapshot
        snapshot = live.after(snapshot.revision, 2)
    raise AssertionError(f"still waiting; the problem is {snapshot.problem!r}")


def spread(live):
    snapshot = until(live, lambda snapshot: not snapshot.busy)
    assert not snapshot.problem
    return snapshot.run


def apply(live, action, rows=(), **more):
    return live.apply(Edit(action=action, rows=list(rows), **more), live.snapshot.layout)


def save(path, show, verdicts):
    return save_change(path, "name", track_records(show, verdicts))


def rows_called(run, name):
    return [row for row, given in enumerate(run.name) if given == name and run.is_face[row]]


def strangers(run):
    """The tracks of each unnamed group, the largest first."""
    unnamed = np.array(rows_called(run, "unknown"), int)
    groups = run.naming.group[unnamed]
    return sorted((unnamed[groups == group].tolist() for group in np.unique(groups)), key=len, reverse=True)


def changed(before, after):
    return {row: new for row, (old, new) in enumerate(zip(before.name, after.name, strict=True)) if old != new}


def written_names(folder):
    with (folder / "tracks.csv").open(encoding="utf-8-sig") as file:
        return [row["name"] for row in csv.DictReader(file)]
