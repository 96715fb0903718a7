"""What a job keeps of the run that is already in its folder."""

import errno
import logging
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facenamer
from facenamer.cli.main import run as command
from facenamer.pipeline.continuity import keep_numbers
from facenamer.run import load_run
from tests.synthetic import write_show


@pytest.fixture
def show(tmp_path):
    return write_show(tmp_path, scenes=4)[0]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*") if path.is_file()}


@pytest.mark.parametrize("failing", range(1, 10))
def test_a_disk_that_fills_at_any_file_leaves_the_last_run_whole(show, monkeypatch, failing):
    run = facenamer.name(show)
    before = contents(run.folder)
    synced = []

    def fsync(descriptor):
        synced.append(descriptor)
        if len(synced) == failing + 2:  # the two files of footage are as before
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        facenamer.name(show, min_confidence=1)
    assert contents(run.folder) == before


def test_an_interrupt_between_two_renames_still_gives_one_whole_run(show, monkeypatch):
    folder = facenamer.name(show).folder
    replace, interrupted = Path.replace, []

    def interrupting(path, target):
        if target == folder / "lines.csv" and not interrupted:
            interrupted.append(path)
            raise KeyboardInterrupt
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", interrupting)
    with pytest.raises(KeyboardInterrupt):
        facenamer.name(show, seed=5)
    assert load_run(folder).settings.seed == 5
    assert "seed: 5" in (folder / "config.yaml").read_text()


def test_what_a_killed_job_leaves_is_cleared_by_the_next(show):
    run = facenamer.name(show)
    before = contents(run.folder)
    killed = (
        "import os, sys, facenamer.pipeline as p\n"
        "p.writing.write_text = lambda *_: os._exit(9)\n"
        "p.write_run(p.open_run(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", killed, run.folder], cwd=Path(__file__).parents[2]).returncode == 9
    assert list(run.folder.rglob(".partial-*"))
    assert contents(run.folder).items() >= before.items()
    (run.folder / "exports").mkdir()
    abandoned, in_use = run.folder / f"exports/.partial-{1:012}.mp4", run.folder / f".partial-{2:012}.csv"
    abandoned.touch()
    in_use.touch()
    os.utime(abandoned, (0, 0))
    facenamer.name(show)
    assert list(run.folder.rglob(".partial-*")) == [in_use]


def test_a_rerun_keeps_the_keys_that_were_given_until_they_are_given_again(show, tmp_path, capsys):
    def rerun(*keys):
        assert command(["name", str(show), f"output={tmp_path / 'run'}", *keys]) == 0
        settings = load_run(tmp_path / "run").settings
        return settings.language, settings.transcripts, settings.mil_c, settings.workers

    assert rerun("language=en", "transcripts=ignore", "loss.c=5", "workers=3") == ("en", "ignore", 5, 3)
    assert rerun("method=dialogue") == ("en", "ignore", 5, None)
    assert "language=en" in capsys.readouterr().err
    assert rerun("transcripts=use", "loss.c=3") == ("en", "use", 3, None)
    assert facenamer.name(show, output=tmp_path / "run", seed=1).settings.language == "en"
    assert rerun("language=null") == (None, "use", 3, None)


def test_a_kept_file_that_is_gone_is_named_with_the_way_out(show):
    facenamer.name(show, truth=(truth := show.parent / "truth.csv"))
    truth.unlink()
    with pytest.raises(facenamer.InputError, match="truth=null"):
        facenamer.name(show)
    assert facenamer.name(show, truth=None).hints.truth == {}


def test_a_sweeps_job_keeps_nothing_of_an_older_sweep(show, tmp_path):
    for keys in (["language=en", "+mine=1"], []):
        assert command(["name", "-m", str(show), f"output={tmp_path / 'sweep'}", *keys]) == 0
    settings = load_run(tmp_path / "sweep/0").settings
    assert (settings.language, settings.model_extra) == (None, {})


def test_corrections_in_another_run_of_the_input_are_pointed_out(show, tmp_path):
    corrections = facenamer.name(show, output=tmp_path / "first").folder / "corrections.csv"
    corrections.touch()
    assert any(f"labels={corrections}" in notice for notice in facenamer.name(show).notices)
    assert not any("another run" in notice for notice in facenamer.name(show, labels=corrections).notices)


def test_an_added_episode_leaves_the_group_numbers_and_changes_are_told(show, tmp_path, caplog):
    (aside := tmp_path / "aside").mkdir()
    for file in show.glob("s01e01.*"):
        file.rename(aside / file.name)
    before = facenamer.name(show)
    for file in aside.iterdir():
        file.rename(show / file.name)
    after = facenamer.name(show)
    afresh = facenamer.name(show, output=tmp_path / "afresh")
    old_rows = after.show.rows(1)
    assert np.mean(after.naming.group[old_rows] == before.naming.group) > 0.95
    assert np.mean(afresh.naming.group[old_rows] == before.naming.group) < 0.8
    (show / "cast.txt").write_text((show / "cast.txt").read_text().replace("Alba", "Albertine, Alba"))
    with caplog.at_level(logging.INFO):
        facenamer.name(show)
    assert f"{after.name.count('Alba')} Alba → Albertine" in caplog.text


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(-1, 5)), min_size=1))
def test_renumbering_keeps_the_groups_and_every_number_that_it_can(tracks):
    group, earlier = np.array(tracks).T
    number = keep_numbers(group, earlier)
    assert ((number[:, None] == number) == (group[:, None] == group)).all()
    assert (keep_numbers(group, number) == number).all()
    for now, before in tracks:
        # Unless another group has that number, or this one has another of its old numbers.
        assert before < 0 or before in number or number[group == now][0] in earlier[group == now]


def test_another_show_is_refused_a_runs_folder_and_the_same_one_moved_is_not(show, tmp_path):
    folder = facenamer.name(show, output=tmp_path / "run").folder
    before = contents(folder)
    other = write_show(tmp_path / "other", scenes=2, seed=1)[0]
    with pytest.raises(facenamer.InputError, match="holds the run of another show"):
        facenamer.name(other, output=folder)
    assert contents(folder) == before
    moved = show.rename(tmp_path / "moved")
    assert facenamer.name(moved, output=folder).settings.input == moved
    for file in other.iterdir():  # a better copy of the same episodes
        file.replace(moved / file.name)
    assert facenamer.name(moved, output=folder).show.track_count < 60
