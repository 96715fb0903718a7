import runpy
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from facenamer.episode import Hints
from facenamer.errors import InputError
from facenamer.evaluation import evaluate, headline_metric, swap_in
from facenamer.export.contract import TABLES
from facenamer.naming import name_show
from facenamer.pipeline import load_show
from facenamer.run import Run
from facenamer.script import Character, Reference
from facenamer.settings import Settings
from facenamer.support.tables import write_table
from tests.synthetic import write_csv


def respelt(run, spelling):
    """The run as if it had found its own cast, under these names and no others."""
    cast = tuple(Character(spelling.get(each.name, each.name)) for each in run.show.cast)
    episodes = tuple(replace(each, script=replace(each.script, mentions=())) for each in run.show.episodes)
    show = replace(run.show, cast=cast, episodes=episodes)
    return replace(run, show=show, naming=replace(run.naming, names=show.names))


def true_rows(truth):
    return [line.split(",") for line in truth.read_text().splitlines()[1:]]


def first_episode(run):
    """Its boxes are shaken, as real ones are, so that no two overlap a place equally."""
    show, rows, episode = run.show, run.show.rows(0), run.show.episodes[0]
    faces = episode.footage.faces
    faces = replace(faces, box=(faces.box + np.random.default_rng(0).normal(0, 3, faces.box.shape)).round(1))
    episode = replace(episode, footage=replace(episode.footage, faces=faces))
    naming = replace(run.naming, probability=run.naming.probability[rows], group=run.naming.group[rows])
    return replace(run, show=replace(show, episodes=(episode,)), naming=naming)


def write_sightings(run, truth, path):
    """Every seventh face of the first episode, two faces that no track holds, and two non-faces."""
    faces, rows = run.show.episodes[0].footage.faces, true_rows(truth)
    seen = [[faces.time_s[i], *faces.box[i] + 4, *rows[faces.track[i]][2:]] for i in range(0, len(faces), 7)]
    seen += [[5, 1, 1, 9, 9, "Alba", "Alba"], [6, 1, 1, 9, 9, "unknown", "stranger0"]]
    seen += [[7, 1, 1, 9, 9, "not_a_face", ""], [faces.time_s[3], *faces.box[3], "not_a_face", ""]]
    write_csv(path, "time_s,x,y,w,h,name,person", [[str(cell).lower() for cell in row] for row in seen])
    return len(seen) - 2


def assert_agrees_with_score_py(shared, run, truth, folder, cast=None):
    for name, columns in TABLES.items():
        write_table(folder / f"{name}.csv", columns(run))
    score = runpy.run_path(str(shared / "score.py"))
    rows = score["read"](truth)
    spelt = score["spellings"](truth, Counter(row.get("name") or row["speaker"] for row in rows))
    theirs = score[f"score_{truth.suffixes[-2][1:]}"](folder, rows, spelt)
    theirs.pop("tracks", None)
    ours = evaluate(run, truth, cast=cast).figures
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=1e-6)


def test_figures_and_tables_by_track(made_up):
    run, truth = made_up
    true, given = np.array([row[2] for row in true_rows(truth)]), np.array(run.name)
    right, scored = true == given, evaluate(run, truth)
    expected = {
        "accuracy": 1 - len(true[::5]) / len(true),
        "paper_accuracy": (right & (true != "unknown")).mean(),
        "named_precision": right[given != "unknown"].mean(),
        "named_recall": right[true != "unknown"].mean(),
        "sure_precision": right[(given != "unknown") & (run.confidence >= 0.9)].mean(),
        "cast_recall": np.mean([right[true == name].mean() for name in run.show.names[:-1]]),
        "prior": max((true == name).mean() for name in run.show.names[:-1]),
    }
    assert {name: scored.figures[name] for name in expected} == pytest.approx(expected)
    assert headline_metric(run, truth) == pytest.approx(expected["accuracy"])
    boris = next(row for row in scored.tables["characters"] if row["name"] == "Boris")
    assert (boris["precision"], boris["recall"]) == (right[given == "Boris"].mean(), right[true == "Boris"].mean())
    alba, other = map(scored.confusion.names.index, ("Alba", "Boris"))
    assert scored.confusion.count[alba, other] == (true[::5] == "Alba").sum()
    assert scored.confusion.count[other, alba] == 0
    assert [row["tracks"] for row in scored.tables["episodes"]] == np.diff(run.show.first_row).tolist()
    # Here the addressed are always in the scene, and those spoken about never are.
    positive, negative = scored.tables["bags"][:2]
    assert (positive["correct"], negative["correct"], negative["density"]) == (1, 1, 0)
    assert 0.4 < positive["density"] < 0.5


def test_labelled_tracks_and_seeds_are_left_out(made_up):
    run, truth = made_up
    wrong = range(0, run.show.track_count, 5)
    run = replace(run, hints=Hints(dict.fromkeys(wrong[::2], "Alba")), naming=replace(run.naming, seeds=wrong[1::2]))
    figures = evaluate(run, truth).figures
    assert (figures["accuracy"], figures["left_out"]) == (1, len(wrong))


def test_top_keeps_the_commonest_characters(made_up):
    counts = sorted(row["faces"] for row in evaluate(*made_up).tables["characters"] if row["name"] != "unknown")
    assert evaluate(*made_up, top=2).figures["scored"] == sum(counts[-2:])


def test_other_episodes_are_passed_over_but_a_lost_track_is_a_miss(made_up, tmp_path):
    run, truth = made_up
    rows = [*true_rows(truth)[1:4], ["s01e01", 9999, "alba", ""], ["s07e07", 0, "Alba", ""], ["s01e01", 0, "", ""]]
    write_csv(tmp_path / "truth.csv", "episode,track,name,person", rows)
    assert headline_metric(run, tmp_path / "truth.csv") == 3 / 4
    write_csv(tmp_path / "truth.csv", "episode,track,name,person", rows[4:5])
    with pytest.raises(InputError, match="names nobody in this run"):
        evaluate(run, tmp_path / "truth.csv")


def test_a_misspelt_name_is_pointed_out(made_up, tmp_path, caplog):
    write_csv(tmp_path / "truth.csv", "episode,track,name", [("s01e01", 0, "Albba"), ("s01e01", 1, " BORIS")])
    evaluate(made_up[0], tmp_path / "truth.csv")
    assert caplog.messages == ["Not in the run's cast, so never right: Albba"]


def test_truth_by_place(made_up, tmp_path):
    run, truth = first_episode(made_up[0]), tmp_path / "film.sightings.csv"
    count = write_sightings(run, made_up[1], truth)
    figures = evaluate(run, truth).figures
    assert (figures["scored"], figures["faces_found"], figures["non_faces_kept"]) == (count, 1 - 2 / count, 0.5)
    with pytest.raises(InputError, match="needs an episode column"):
        evaluate(made_up[0], truth)


def test_sightings_agree_with_score_py(made_up, shared, tmp_path):
    run, truth = first_episode(made_up[0]), tmp_path / "film.sightings.csv"
    write_sightings(run, made_up[1], truth)
    assert_agrees_with_score_py(shared, run, truth, tmp_path)


def test_a_real_show_with_walk_on_parts_agrees_with_score_py(shared, tmp_path):
    settings = Settings(input=shared / "data/kit/bbt", method="exemplar")
    show = load_show(settings.input, settings)
    run = Run(tmp_path, settings, show, name_show(show, settings))
    for kind in ("names", "mentions", "speakers"):
        assert_agrees_with_score_py(shared, run, shared / f"data/kit/truth/bbt.{kind}.csv", tmp_path)
    others = {"Sheldon": "Dr. Sheldon Cooper", "Raj": "Rajesh", "Mary": "Cooper", "Howard": "Howard Hughes"}
    truth = shared / "data/kit/truth/bbt.names.csv"
    assert_agrees_with_score_py(shared, respelt(run, others), truth, tmp_path, cast=settings.input / "cast.txt")


def test_other_spellings_of_a_name_are_right(made_up, tmp_path):
    run, truth = made_up
    (cast := tmp_path / "cast.txt").write_text("Alba, Alba Rossi\nBoris, Bob\nChandra, Chandra Rao\nDmitri\n")
    same = respelt(run, {"Alba": "Dr. Rossi", "Boris": "Bob", "Dmitri": "Captain Dmitri"})
    assert evaluate(same, truth, cast=cast).figures == evaluate(run, truth).figures
    other = evaluate(respelt(run, {"Alba": "Alba Rao"}), truth, cast=cast)
    assert next(row["recall"] for row in other.tables["characters"] if row["name"] == "Alba") == 0


def test_mentions_are_scored_and_swapped_in(made_up, tmp_path):
    run, truth = made_up
    script, path = run.show.episodes[0].script, tmp_path / "mentions.csv"
    kept, changed, dropped = [m for m in script.mentions if m.reference == Reference.ADDRESSEE][:3]
    rows = [(kept.line, kept.name.lower(), 2), (changed.line, changed.name, 3), (dropped.line, dropped.name, 0)]
    rows += [(len(script.lines) - 1, "Eve", 1)]
    write_csv(path, "episode,start_s,name,reference", [("s01e01", script.lines[i].start_s, *r) for i, *r in rows])
    figures = evaluate(run, path).figures
    assert [figures[name] for name in ("mention_accuracy", "reference_1", "reference_2")] == [0.25, 0, 1]
    assert figures["unlabelled"] == len(script.mentions) - 3

    swapped = swap_in(run, truth, mentions=path)
    assert evaluate(swapped, path).figures["mention_accuracy"] == 1
    assert [len(each.script.mentions) for each in swapped.show.episodes] == [
        3,
        len(run.show.episodes[1].script.mentions),
    ]
    assert "Eve" in swapped.naming.names

    write_csv(path, "episode,start_s,name,reference", [("s01e01", 0.01, "Alba", 2)])
    with pytest.raises(InputError, match="start of a cue"):
        swap_in(run, truth, mentions=path)
    write_csv(path, "episode,start_s,name,reference", [("s01e01", 1, "Alba", 4)])
    with pytest.raises(InputError, match="row 2: reference is '4'"):
        evaluate(run, path)


def test_speakers(made_up, tmp_path):
    run, path = made_up[0], tmp_path / "speakers.csv"
    speakers = tuple(("Alba", "Boris", *[""] * (len(each.script.lines) - 2)) for each in run.show.episodes)
    rows = [("s01e01", line.start_s, line.end_s, line.text, "alba") for line in run.show.episodes[0].script.lines[:4]]
    write_csv(path, "episode,start_s,end_s,text,speaker", rows)
    figures = evaluate(replace(run, naming=replace(run.naming, speakers=speakers)), path).figures
    assert figures == {"speaker_accuracy": 1 / 4, "speaker_precision": 1 / 2, "speaker_recall": 1 / 4}
    told = replace(run, naming=replace(run.naming, speakers=speakers), hints=Hints(speakers={(0, 1): "Alba"}))
    assert headline_metric(told, path) == 1 / 3


def test_true_groups_replace_the_grouping(made_up, tmp_path):
    run, truth = made_up
    # The truth says that each character is played by another person in each episode.
    write_csv(
        tmp_path / "t.csv", "episode,track,name,person", [[*row[:3], row[3] + row[0]] for row in true_rows(truth)]
    )
    assert evaluate(swap_in(run, tmp_path / "t.csv"), tmp_path / "t.csv").figures["group_nmi"] < 0.9
    assert evaluate(swap_in(run, tmp_path / "t.csv", groups=True), tmp_path / "t.csv").figures["group_nmi"] > 0.999
    write_csv(tmp_path / "t.csv", "episode,track,name", [row[:3] for row in true_rows(truth)])
    with pytest.raises(InputError, match="no person column"):
        swap_in(run, tmp_path / "t.csv", groups=True)
