"""The whole job through the Python API, on a made-up show."""

import csv
import shutil
from dataclasses import is_dataclass

import numpy as np
import pytest

import facenamer
from facenamer.appearances.network import find_network
from facenamer.appearances.stats import cast_stats
from facenamer.cli.fit import FitKeys
from facenamer.evaluation import evaluate
from facenamer.pipeline import load_show, writing
from tests.synthetic import write_show


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def made(tmp_path):
    return write_show(tmp_path)


def test_subtitles_alone_name_the_show_and_fill_the_contracts_files(made):
    show, truth = made
    before = sorted(show.rglob("*"))
    run = facenamer.name(show, transcripts="ignore")
    tracks = rows(run.folder / "tracks.csv")
    assert np.mean([track["name"] == true["name"] for track, true in zip(tracks, rows(truth), strict=True)]) > 0.95
    headers = {name: (run.folder / f"{name}.csv").read_text().split("\n")[0] for name in writing.TABLES}
    assert headers == {
        "tracks": "episode,track,start_s,end_s,name,confidence,group,named_by,guess,guess_confidence",
        "faces": "episode,track,time_s,x,y,w,h",
        "lines": "episode,start_s,end_s,text,speaker,confidence,source,scene,addressee",
        "mentions": "episode,start_s,name,reference",
    }
    assert "transcripts: ignore" in (run.folder / "config.yaml").read_text()
    assert sorted(show.rglob("*")) == before


def test_a_run_and_all_that_it_holds_print_short(made):
    run = facenamer.name(made[0])
    episode = run.show.episodes[0]
    scored = evaluate(run, made[1])
    held = [*vars(run).values(), *vars(episode).values(), *vars(episode.footage).values(), scored.curve]
    objects = [run, cast_stats(run), find_network(run), *filter(is_dataclass, held)]
    assert [type(each) for each in objects if len(repr(each)) > 400] == []


def test_a_run_opens_whole_after_it_moved_and_its_input_went(made, tmp_path):
    run = facenamer.name(made[0], min_confidence=0.5)
    assert facenamer.open_run(made[0]).folder == run.folder
    shutil.rmtree(made[0])
    opened = facenamer.open_run(shutil.move(run.folder, tmp_path / "moved"))
    assert (opened.name, opened.show.cast, opened.notices) == (run.name, run.show.cast, run.notices)
    assert [each.script for each in opened.show.episodes] == [each.script for each in run.show.episodes]
    assert opened.naming.reasons == run.naming.reasons


@pytest.mark.parametrize("method", ["dialogue", "em", "mil", "exemplar"])
def test_every_method_honours_labels(made, tmp_path, method):
    (labels := tmp_path / "labels.csv").write_text("episode,track,name\ns01e01,0,Stand In\ns01e01,1,not_a_face\n")
    tracks = rows(facenamer.name(made[0], method=method, labels=labels).folder / "tracks.csv")
    assert [tracks[0][key] for key in ("name", "confidence", "named_by")] == ["Stand In", "1", "person"]
    assert tracks[1]["track"] == "2"


def test_without_text_faces_are_grouped_and_unknown_until_a_model_names_them(made, tmp_path):
    show, truth = made
    model = facenamer.name(show, output=tmp_path / "first").folder
    for text in [*show.glob("*.srt"), *show.glob("*.txt")]:
        text.unlink()
    run = facenamer.name(show)
    assert set(run.name) == {"unknown"}
    assert "no subtitles" in run.notices[0]
    assert len(set(zip(run.naming.group, (row["person"] for row in rows(truth)), strict=True))) < 10
    assert facenamer.name(show, model=model).name == [row["name"] for row in rows(truth)]


def test_a_model_of_another_embedder_is_refused(made, tmp_path):
    other = facenamer.name(write_show(tmp_path / "other", scenes=2, dim=32)[0]).folder
    with pytest.raises(facenamer.InputError, match="different embedders"):
        facenamer.name(made[0], model=other)


def test_a_bad_file_costs_only_its_own_episode(made):
    (made[0] / "s01e01.descriptors.npy").write_bytes(b"not an array")
    run = facenamer.name(made[0])
    assert [episode.id for episode in run.show.episodes] == ["s01e02"]
    assert "s01e01.descriptors.npy" in run.problems["s01e01"]


def test_nobodys_files_are_replaced(made, tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    for output, cause in [(tmp_path, "not from facenamer"), (made[0], "input's own folder")]:
        with pytest.raises(facenamer.InputError, match=cause):
            facenamer.name(made[0], output=output)
    assert (tmp_path / "config.yaml").read_text() == "mine"


def test_extracting_does_not_wipe_a_runs_names(made, tmp_path):
    run = facenamer.name(made[0], output=tmp_path / "run")
    with pytest.raises(facenamer.InputError, match="holds named tracks"):
        facenamer.extract(made[0], output=run.folder)
    assert set(facenamer.extract(made[0]).name) == {"unknown"}
    assert facenamer.open_run(run.folder).name == run.name


def test_every_path_may_start_at_the_home_folder(made, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(made[0])
    run = facenamer.name("~/show", output="~/run")
    assert facenamer.open_run("~/run").name == run.name
    assert load_show("~/show").track_count == run.show.track_count
    assert evaluate(run, "~/truth.csv", cast="~/show/cast.txt").figures["scored"] == run.show.track_count
    assert FitKeys(output="~/weights.json").output == tmp_path / "weights.json"
