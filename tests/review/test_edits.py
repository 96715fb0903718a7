"""Each action does what it says, and no more."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import facenamer
from facenamer.episode import Hints, Naming
from facenamer.errors import InputError
from facenamer.naming import name_show
from facenamer.pipeline import load_show
from facenamer.report.summary import current_cast, typicality
from facenamer.review.live import LiveRun
from facenamer.settings import Settings
from tests.review.helpers import apply, changed, rows_called, spread, strangers, written_names


def most_typical(run, rows):
    return max(rows, key=typicality(run.show, run.naming.group).__getitem__)


def test_one_answer_spreads_to_its_group_and_reaches_the_files(folder, made_up):
    group = strangers(made_up)[0]
    row = most_typical(made_up, group)
    with LiveRun(folder) as live:
        snapshot = apply(live, "answer", [row], name=" Postman\n")
        assert (snapshot.run.name[row], snapshot.outcome) == ("Postman", "1 track → Postman")
        assert changed(made_up, spread(live)) == dict.fromkeys(group, "Postman")
        assert live.snapshot.outcome == f"1 track → Postman; {len(group) - 1} others followed"
    assert written_names(folder).count("Postman") == len(group) > 2
    assert "Postman" in (folder / "report.html").read_text("utf-8")


def test_a_moved_track_takes_no_other_along_and_leaves_its_group(folder, made_up):
    stranger = most_typical(made_up, strangers(made_up)[0])
    alba = most_typical(made_up, rows_called(made_up, "Alba"))
    boris = rows_called(made_up, "Boris")[0]
    with LiveRun(folder) as live:
        apply(live, "move", [stranger], name="Boris")
        assert changed(made_up, spread(live)) == {stranger: "Boris"}
        assert live.snapshot.outcome == "1 track → Boris"
        apply(live, "split", [alba])
        assert [alba] in strangers(spread(live))
        apply(live, "name", [alba], name="Boris")  # now a card of its own
        run = spread(live)
        assert changed(made_up, run) == {stranger: "Boris", alba: "Boris"}
        assert set(run.naming.group[[stranger, alba]]) == {run.naming.group[boris]}
        live.undo(live.snapshot.changes[-1])
        assert live.snapshot.outcome == f"1 track → Group {spread(live).naming.group[alba]}"


def test_tracks_merged_into_an_unnamed_group_take_its_later_name(folder, made_up):
    first, second = strangers(made_up)[:2]
    alba = most_typical(made_up, rows_called(made_up, "Alba"))
    with LiveRun(folder) as live:
        for run in (apply(live, "merge", [*second, alba], into=first).run, spread(live)):
            assert strangers(run)[0] == sorted([*first, *second, alba])
            assert changed(made_up, run) == {alba: "unknown"}
        apply(live, "answer", [most_typical(made_up, first)], name="Postman")
        assert rows_called(spread(live), "Postman") == sorted([*first, *second, alba])
        apply(live, "forget", range(made_up.show.track_count))
        assert spread(live).name == made_up.name


def test_naming_a_few_tracks_of_a_group_does_not_rename_it(folder, made_up):
    few = rows_called(made_up, "Alba")[:3]
    with LiveRun(folder) as live:
        apply(live, "name", few, name="Boris")
        assert changed(made_up, spread(live)) == dict.fromkeys(few, "Boris")


@pytest.mark.parametrize("method", ["dialogue", "exemplar"])
def test_a_false_face_is_as_if_it_had_never_been_detected(made_up, tmp_path, method):
    row = most_typical(made_up, rows_called(made_up, "Alba")[:10])
    without = shutil.copytree(made_up.settings.input, tmp_path / "show")
    faces, descriptors = without / "s01e01.faces.csv", without / "s01e01.descriptors.npy"
    faces.write_text("".join(line for line in faces.read_text().splitlines(True) if not line.startswith(f"{row},")))
    np.save(descriptors, np.delete(np.load(descriptors), row, axis=0))
    expected = facenamer.name(without, output=tmp_path / "a", method=method, device="cpu")
    (tmp_path / "labels.csv").write_text(f"episode,track,name\ns01e01,{row},not_a_face\n")
    keys = {"labels": tmp_path / "labels.csv", "method": method, "device": "cpu"}
    struck = facenamer.name(made_up.settings.input, output=tmp_path / "b", **keys)
    for table in ("tracks.csv", "faces.csv", "lines.csv"):
        assert (struck.folder / table).read_text() == (expected.folder / table).read_text()


def test_a_namer_sees_answers_and_speakers_but_no_moved_or_false_face(made_up):
    seen = []

    def namer(show, settings, hints):
        seen.append((show, hints))
        return Naming(show.names, np.eye(len(show.names))[[0] * show.track_count], np.zeros(show.track_count, int))

    settings = Settings(method=namer)
    show = load_show(made_up.settings.input)
    labels = {0: "not_a_face", 1: "Moved", 5: "Albertine"}
    hints = Hints(labels, renames={"Alba": "Albertine"}, alone=frozenset([1]), speakers={(1, 2): "Albertine"})
    naming = name_show(show, settings, hints)
    name_show(show, settings, replace(hints, labels={**labels, 6: "Boris"}))
    (first, told), (second, _) = seen
    assert (first.track_count, first.names, told.labels) == (show.track_count - 1, show.names, {4: "Alba"})
    line = first.episodes[1].script.lines[2]
    assert (line.speaker, line.speaker_confidence) == ("Alba", 1)
    assert first.episodes == second.episodes  # the same objects, so a namer's memo holds
    assert [naming.names[best] for best in naming.decide()[0][:3]] == ["unknown", "Moved", "Albertine"]


def test_a_rename_changes_the_name_and_nothing_else(folder, made_up):
    alba = rows_called(made_up, "Alba")
    with LiveRun(folder) as live:
        for old, new in [("Alba", "ALBA"), ("ALBA", "Álba"), ("Álba", "Dr. A")]:
            for run in (apply(live, "rename", was=old, name=new).run, spread(live)):
                assert changed(made_up, run) == dict.fromkeys(alba, new)
                assert run.naming.reasons[new] == made_up.naming.reasons["Alba"]
            assert live.snapshot.outcome == f"{old} is now {new}"
        assert not run.by_person.any()
        assert "Alba" not in [*run.speakers(0), *current_cast(run)]
        with pytest.raises(InputError, match="already means Boris"):
            apply(live, "rename", was="Dr. A", name="boris")
        live.undo(live.snapshot.changes[-1])
        assert rows_called(spread(live), "Álba") == alba
    assert changed(made_up, facenamer.name(made_up.settings.input, output=folder)) == dict.fromkeys(alba, "Álba")
    with LiveRun(folder) as live:
        apply(live, "rename", was="Álba", name="Alba")
        assert (spread(live).name, spread(live).hints.renames) == (made_up.name, {})


def test_an_old_name_that_is_given_again_is_somebody_else(folder, made_up):
    stranger = strangers(made_up)[0]
    with LiveRun(folder) as live:
        apply(live, "rename", was="Alba", name="Young Alba")
        apply(live, "name", stranger, name="Alba")
        expected = dict.fromkeys(rows_called(made_up, "Alba"), "Young Alba") | dict.fromkeys(stranger, "Alba")
        assert changed(made_up, spread(live)) == expected


def test_a_typed_name_can_be_respelt_and_leaves_the_cast_when_undone(folder, made_up):
    stranger = strangers(made_up)[0]
    with LiveRun(folder) as live:
        apply(live, "name", stranger, name="aide")
    with LiveRun(folder) as live:
        apply(live, "rename", was="aide", name="AIDE")
        assert rows_called(spread(live), "AIDE") == stranger
        for change in reversed(live.snapshot.changes):
            live.undo(change)
        assert spread(live).show.names == made_up.show.names
        apply(live, "name", stranger, name="Aide")
        assert rows_called(spread(live), "Aide") == stranger


def test_a_corrected_speaker_reaches_the_tables_and_outlives_a_rerun(folder, made_up):
    name = next(each for each in current_cast(made_up) if each != made_up.speakers(1)[3])
    with LiveRun(folder) as live:
        assert apply(live, "speaker", line=(1, 3), name=name.lower()).outcome == f"1 line → {name}"
        apply(live, "speaker", line=(1, 4), name="unknown")
        apply(live, "speaker", line=(1, 5), name="Narrator")
        apply(live, "speaker", line=(1, 5), name="")
    expected = made_up.speakers(1)
    expected[3:5] = [name, ""]
    for run in (facenamer.open_run(folder), facenamer.name(made_up.settings.input, output=folder)):
        assert (run.speakers(1), run.show.names) == (expected, made_up.show.names)


@pytest.mark.parametrize("method", ["em", "mil", "exemplar"])
def test_every_method_honours_corrections(folder, made_up, method):
    first, second = strangers(made_up)[:2]
    alba = rows_called(made_up, "Alba")[0]
    before = facenamer.name(made_up.settings.input, output=folder, method=method, device="cpu")
    with LiveRun(folder) as live:
        apply(live, "move", [alba], name="boris")
        apply(live, "merge", first, into=second)
        run = spread(live)
    assert changed(before, run).keys() <= {alba, *first}
    assert run.name[alba] == "Boris"
    assert len(set(run.naming.group[first + second])) == 1


def test_version_1_corrections_mean_what_the_user_did(tmp_path):
    """Release 0.1.0 wrote these files. There, track 1 took two more to Boris, and striking out 2 unnamed Dmitri."""
    folder = shutil.copytree(Path(__file__).parent / "version_1", tmp_path / "run")
    stored = (folder / "corrections.csv").read_text("utf-8-sig").splitlines()
    with LiveRun(folder) as live:
        run = spread(live)
        assert [run.name[row] for row in (1, 49, 67)] == ["Boris", "unknown", "unknown"]
        assert rows_called(run, "Postman") == [61, 70, 75]
        assert [34, 37] in strangers(run)
        assert [len(rows_called(run, name)) for name in ("Alba", "Chandra", "Dr. C", "Dmitri")] == [14, 0, 28, 16]
        assert (run.hints.alone, np.flatnonzero(~run.is_face).tolist()) == ({1, 2, 34, 37}, [2])
        apply(live, "move", [0], name="Alba")
        assert changed(run, spread(live)) == {0: "Alba"}
    assert len((folder / "corrections.csv").read_text("utf-8-sig").splitlines()) == len(stored) + 1
