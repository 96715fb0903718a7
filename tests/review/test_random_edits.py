"""Seeded sequences of edits, undos and restarts."""

import os
import re
import shutil

import numpy as np
import pytest

import facenamer
from facenamer.errors import InputError
from facenamer.export.contract import TABLES
from facenamer.report.summary import current_cast, find_people
from facenamer.review.live import LiveRun
from tests.review.helpers import apply, changed, spread

TYPED = ["aide", "Aide", "Young One", "unknown"]
STEPS = 30


def random_edit(run, random):
    people, person = find_people(run)
    one, other = (np.flatnonzero(person == each).tolist() for each in random.integers(len(people), size=2))
    some = random.choice(one, min(len(one), random.integers(1, 4)), replace=False).tolist()
    name = str(random.choice([*run.show.names, *TYPED]))
    edits = [
        {"action": "answer", "rows": some[:1], "name": name},
        {"action": "name", "rows": one, "name": name},
        {"action": "move", "rows": some, "name": name},
        {"action": "move", "rows": some[:1], "name": "not_a_face"},
        {"action": "split", "rows": some},
        {"action": "merge", "rows": some, "into": other},
        {"action": "forget", "rows": one},
        {"action": "rename", "was": str(random.choice(current_cast(run))), "name": str(random.choice([name, "Zoë"]))},
        {"action": "speaker", "line": (0, int(random.integers(10))), "name": name},
    ]
    return edits[random.integers(len(edits))]


def tables(run):
    return {name: {key: list(values) for key, values in TABLES[name](run).items()} for name in ("tracks", "lines")}


def check_edit(edit, before, after, outcome):
    moved = changed(before, after)
    if edit["action"] == "rename":
        assert moved == {row: edit["name"] for row, name in enumerate(before.name) if name == edit["was"]}
        return
    assert len(moved) <= sum(map(int, re.findall(r"(\d+) (?:track|other|more)", outcome)))
    # To move a track that bore an answer also takes the answer back, and to strike one out changes the evidence.
    had_spoken = any(row in before.hints.groups or before.by_person[row] for row in edit.get("rows", []))
    if edit["action"] in ("move", "split", "merge") and edit.get("name") != "not_a_face" and not had_spoken:
        assert moved.keys() <= set(edit["rows"])
        assert "other" not in outcome


def play(folder, seed):
    random = np.random.default_rng(seed)
    original = (folder / "tracks.csv").read_bytes()
    history = []  # the tables before each change that stands
    for _ in range(3):
        written = (folder / "tracks.csv").read_bytes()
        with LiveRun(folder) as live:
            assert not live.snapshot.busy
        assert (folder / "tracks.csv").read_bytes() == written
        with LiveRun(folder) as live:
            for _ in range(STEPS // 3):
                before = spread(live)
                if history and random.random() < 0.3:
                    live.undo(live.snapshot.changes[-1])
                    assert tables(spread(live)) == history.pop()
                    continue
                edit = random_edit(before, random)
                try:
                    apply(live, **edit)
                except InputError:
                    continue
                history.append(tables(before))
                check_edit(edit, before, spread(live), live.snapshot.outcome)
        assert tables(facenamer.open_run(folder)) == tables(live.snapshot.run)
    assert len(history) >= 3
    with LiveRun(folder) as live:
        while history:
            live.undo(live.snapshot.changes[-1])
            assert tables(spread(live)) == history.pop()
    assert (folder / "tracks.csv").read_bytes() == original


@pytest.mark.parametrize("seed", range(2))
def test_undo_restores_the_tables_and_a_restart_changes_nothing(folder, seed):
    play(folder, seed)


def test_on_the_film(request, tmp_path):
    """Its opening, unless FILM_RUN is an uncorrected run of all of it, which takes minutes to extract."""
    run = os.environ.get("FILM_RUN") or request.getfixturevalue("film").folder
    play(shutil.copytree(run, tmp_path / "run"), 0)
