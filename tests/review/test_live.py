import threading

import pytest

import facenamer
from facenamer.errors import InputError
from facenamer.review import live as live_module
from facenamer.review.edits import Edit
from facenamer.review.live import LiveRun, StaleError
from facenamer.run import load_run
from tests.review.helpers import apply, rows_called, spread, until, written_names
from tests.synthetic import write_show


def test_undo_gives_back_the_run_as_it_was(folder, made_up):
    with LiveRun(folder) as live:
        change = apply(live, "name", rows_called(made_up, "Alba"), name="Typo").changes[-1]
        assert not rows_called(spread(live), "Alba")
        live.undo(change)
        assert (spread(live).name, spread(live).show.names) == (made_up.name, made_up.show.names)
        with pytest.raises(InputError, match="undone already"):
            live.undo(change)


def test_a_failed_write_is_shown_and_tried_again(folder, monkeypatch):
    def full_disk(run):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(live_module, "RETRY_AFTER_S", 0.05)
    monkeypatch.setattr(live_module, "WRITE_AFTER_S", 0.05)
    with LiveRun(folder) as live:
        with monkeypatch.context() as patch:
            patch.setattr(live_module, "write_run", full_disk)
            apply(live, "move", [0], name="One")
            assert "No space left" in until(live, lambda snapshot: snapshot.write_problem).write_problem
        until(live, lambda snapshot: not snapshot.write_problem)
        assert written_names(folder)[0] == "One"


def test_a_slow_or_failing_namer_holds_up_no_correction(folder, monkeypatch):
    release = threading.Event()

    def name_again(run):
        release.wait()
        raise InputError("no such device")

    monkeypatch.setattr(live_module, "name_again", name_again)
    with LiveRun(folder) as live:
        apply(live, "name", [0], name="One")
        snapshot = apply(live, "name", [1], name="Two")
        release.set()
        assert (snapshot.busy, snapshot.run.name[:2]) == (True, ["One", "Two"])
        # The warm-up can fail first, while the corrections have still to spread.
        assert until(live, lambda snapshot: snapshot.problem and not snapshot.busy).problem == "no such device"
    assert facenamer.open_run(folder).name[:2] == ["One", "Two"]


def test_two_servers_see_each_other_and_lose_nothing(folder):
    with LiveRun(folder) as one, LiveRun(folder) as other:
        apply(one, "name", [0], name="One")
        apply(other, "name", [1], name="Two")
        for live in (one, other):
            until(live, lambda snapshot: snapshot.run.name[:2] == ["One", "Two"])
    assert written_names(folder)[:2] == ["One", "Two"]


def test_a_rerun_is_followed_and_never_written_over(folder, tmp_path):
    longer, _ = write_show(tmp_path / "longer", episodes=3, scenes=6)
    unaware = LiveRun(folder)
    apply(unaware, "name", [0], name="One")
    with LiveRun(folder) as live:
        old_layout = live.snapshot.layout
        facenamer.name(longer, output=folder, device="cpu")
        assert until(live, lambda snapshot: len(snapshot.run.show.episodes) == 3).run.name[0] == "One"
        with pytest.raises(StaleError):
            live.apply(Edit(action="name", rows=[1], name="Two"), old_layout)
    unaware.close()
    with unaware:
        pass
    assert len(load_run(folder).show.episodes) == 3


def test_plain_labels_are_never_rewritten_and_corrections_win(folder, tmp_path):
    plain = tmp_path / "labels.csv"
    plain.write_text(text := "episode,track,name\ns01e01,0,Plain\ns01e01,1,Plain\n")
    with LiveRun(folder, {"labels": plain}) as live:
        apply(live, "name", [0], name="Corrected")
    assert written_names(folder)[:2] == ["Corrected", "Plain"]
    assert plain.read_text() == text


def test_a_run_keeps_plain_labels_whose_file_has_moved(made_up, tmp_path, caplog):
    plain = tmp_path / "labels.csv"
    plain.write_text("episode,track,name\ns01e01,0,Plain\n")
    folder = facenamer.name(made_up.settings.input, output=tmp_path / "run", labels=plain).folder
    plain.unlink()
    assert facenamer.open_run(folder).name[0] == "Plain"
    assert "labels.csv is gone" in caplog.text
    with LiveRun(folder) as live:
        apply(live, "move", [1], name="Corrected")
    assert facenamer.name(made_up.settings.input, output=folder, labels=plain).name[:2] == ["Plain", "Corrected"]
    assert not plain.exists()


@pytest.mark.parametrize("has_copy", [True, False])  # version 1 kept none
def test_a_run_keeps_corrections_whose_file_has_moved_and_takes_no_more(folder, tmp_path, has_copy):
    given = tmp_path / "elsewhere.csv"
    with LiveRun(folder, {"labels": given}) as live:
        apply(live, "move", [0], name="One")
    moved = given.rename(tmp_path / "moved.csv")
    if not has_copy:
        live.files.copy.unlink()
    assert facenamer.open_run(folder).name[0] == "One"
    with LiveRun(folder) as live, pytest.raises(InputError, match="labels= its new place"):
        apply(live, "move", [1], name="Two")
    with LiveRun(folder, {"labels": moved}) as live:
        apply(live, "move", [1], name="Two")
    assert written_names(folder)[:2] == ["One", "Two"]
