import csv
import threading

import numpy as np
import pytest

import facenamer
from facenamer.errors import InputError
from facenamer.review import live as live_module
from facenamer.review.edits import Edit
from facenamer.review.live import LiveRun, StaleError
from facenamer.run import load_run
from tests.synthetic import write_show


def until(live, is_done):
    snapshot = live.snapshot
    for _ in range(30):
        if is_done(snapshot):
            return snapshot
        snapshot = live.after(snapshot.revision, 2)
    raise AssertionError(f"still waiting; the problem is {snapshot.problem!r}")


def spread(live):
    return until(live, lambda snapshot: not snapshot.busy).run


def apply(live, action, rows, **more):
    return live.apply(Edit(action=action, rows=list(rows), **more), live.snapshot.layout)


def rows_called(run, name):
    return [row for row, given in enumerate(run.name) if given == name]


def strangers(run):
    """The tracks of each unnamed group, the largest first."""
    unnamed = np.array(rows_called(run, "unknown"))
    groups = run.naming.group[unnamed]
    return sorted((unnamed[groups == group].tolist() for group in set(groups)), key=len, reverse=True)


def written_names(folder):
    with (folder / "tracks.csv").open(encoding="utf-8") as file:
        return [row["name"] for row in csv.DictReader(file)]


def test_one_answer_spreads_to_its_group_and_reaches_the_files(folder, made_up):
    group = strangers(made_up)[0]
    with LiveRun(folder) as live:
        assert apply(live, "answer", group[:1], name=" Postman\n").run.name[group[0]] == "Postman"
        assert rows_called(spread(live), "Postman") == group
    assert written_names(folder).count("Postman") == len(group) > 1
    assert "Postman" in (folder / "report.html").read_text("utf-8")


def test_undo_gives_back_the_run_as_it_was(folder, made_up):
    with LiveRun(folder) as live:
        change = apply(live, "name", rows_called(made_up, "Alba"), name="Typo").changes[-1]
        assert not rows_called(spread(live), "Alba")
        live.undo(change)
        assert (spread(live).name, spread(live).show.names) == (made_up.name, made_up.show.names)
        with pytest.raises(InputError, match="undone already"):
            live.undo(change)


def test_a_renamed_character_keeps_their_lines_and_frees_no_name(folder, made_up):
    alba = rows_called(made_up, "Alba")
    with LiveRun(folder) as live:
        apply(live, "name", alba[:1], name="Alba")
        for new in ("Albertine", "Dr. A"):
            for run in (apply(live, "rename", alba, name=new).run, spread(live)):
                assert run.name == [new if name == "Alba" else name for name in made_up.name]
                assert run.naming.reasons[new]
        assert run.by_person.sum() < len(alba) / 2
        assert "Alba" not in run.speakers(0)
        with pytest.raises(InputError, match="form of Boris"):
            apply(live, "rename", alba, name="boris")
    assert facenamer.name(made_up.settings.input, output=folder, device="cpu").name == run.name
    with LiveRun(folder) as live:
        apply(live, "name", alba, name="Alba")
        assert (spread(live).name, spread(live).hints.renames) == (made_up.name, {})


def test_merge_split_and_forget(folder, made_up):
    first, second = strangers(made_up)[:2]
    alba = rows_called(made_up, "Alba")
    with LiveRun(folder) as live:
        for run in (apply(live, "merge", second, into=first).run, spread(live)):
            assert len(set(run.naming.group[first + second])) == 1
        for run in (apply(live, "split", second).run, spread(live)):
            assert strangers(run)[:2] == [first, second]
        for run in (apply(live, "split", alba[:2]).run, spread(live)):
            assert alba[:2] in strangers(run)
            assert rows_called(run, "Alba") == alba[2:]
        apply(live, "name", alba[:1], name="not a face")
        assert np.flatnonzero(~spread(live).is_face).tolist() == alba[:1]
        apply(live, "forget", range(made_up.show.track_count))
        assert spread(live).name == made_up.name


@pytest.mark.parametrize("method", ["em", "mil", "exemplar"])
def test_every_method_honours_corrections(folder, made_up, method):
    alba, (first, second, *_) = rows_called(made_up, "Alba"), strangers(made_up)
    live = LiveRun(folder)
    apply(live, "name", alba[:1], name="boris")
    apply(live, "merge", first, into=second)
    run = facenamer.name(made_up.settings.input, output=folder, method=method, device="cpu")
    assert run.name[alba[0]] == "Boris"
    assert len(set(run.naming.group[first + second])) == 1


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
        assert until(live, lambda snapshot: snapshot.problem).problem == "no such device"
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
