"""A run is stored and opened whole. `version_1/` was written by release 0.1, from the made-up show."""

import csv
import os
import shutil
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

import facenamer
from facenamer.episode import Exemplars, Hints, Naming, PhotoMatch, Reason
from facenamer.errors import InputError
from facenamer.pipeline import name_again, write_run
from facenamer.run import Run, load_run, save_state
from facenamer.run.folders import NAMING
from facenamer.settings import Settings
from facenamer.support.archive import read_arrays, write_arrays

VERSION_1 = Path(__file__).parent / "version_1"


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(VERSION_1, tmp_path / "run")


def test_a_version_1_run_opens_whole_and_is_written_as_it_was(old):
    run = facenamer.open_run(old)
    assert (run.settings.min_confidence, run.settings.language) == (0, "en")
    assert run.settings.model_fields_set == {"input", "output", "language", "labels", "truth", "model"}
    assert (run.hints.labels, run.show.typed_names) == ({0: "Zoë", 1: "not_a_face"}, ("Zoë",))
    assert len(run.hints.truth) == run.show.track_count
    assert run.hints.exemplars.descriptor.shape == (len(run.hints.exemplars.name), 16)
    assert all(isinstance(reason, Reason) for reason in run.naming.reasons["Boris"])
    write_run(run)
    for table in ("tracks.csv", "lines.csv", "mentions.csv"):
        before = rows(VERSION_1 / table)
        assert [{column: row[column] for column in before[0]} for row in rows(old / table)] == before
    assert load_run(old).name == run.name


def test_a_version_1_run_with_weights_of_its_own_is_named_again_with_those_that_ship(old):
    header, arrays = read_arrays(old / NAMING, 1)
    header["settings"]["dialogue_weights"] = str(old / "weights-of-that-release.json")
    write_arrays(old / NAMING, 1, header, arrays)
    assert "Boris" in name_again(facenamer.open_run(old)).name


def assert_same(first, second):
    assert type(first) is type(second)
    for field in fields(first):
        one, other = getattr(first, field.name), getattr(second, field.name)
        assert_same(one, other) if isinstance(one, Exemplars) else np.testing.assert_equal(one, other)


def test_every_field_comes_back(old):
    run = load_run(old)
    hints = Hints(
        labels={np.int64(3): "Alba"},
        groups={2: np.int64(0)},
        exemplars=Exemplars(("$array",), np.ones((1, 16), np.float32)),
        truth={0: "Boris"},
        renames={"$pairs": "Alba"},
        alone=frozenset({np.int64(3)}),
        speakers={(0, 1): "Alba"},
        photos=(PhotoMatch("cast/Alba/1.jpg", "Alba", 2),),
    )
    reasons = {"Alba": (Reason(np.int64(0), np.int64(2), np.float32(0.5), "speaks"),)}
    naming = replace(run.naming, reasons=reasons, seeds=(np.int64(1),), extra=np.ones(run.show.track_count))
    latin_1_name = Path(os.fsdecode(b"/videos/caf\xe9.mkv"))
    show = replace(run.show, episodes=(replace(run.show.episodes[0], id=latin_1_name.stem, video=latin_1_name),))
    settings = run.settings.changed(input=latin_1_name)
    save_state(replace(run, settings=settings, show=show, naming=naming, hints=hints, problems={"a": "b"}))
    opened = load_run(old)
    assert_same(opened.hints, hints)
    assert_same(opened.naming, naming)
    [episode] = opened.show.episodes
    assert (episode.script, episode.video) == (run.show.episodes[0].script, latin_1_name)
    assert (opened.show.cast, opened.problems, opened.settings.input) == (run.show.cast, {"a": "b"}, latin_1_name)


def test_a_damaged_or_later_run_is_refused_by_name(old):
    header, arrays = read_arrays(old / NAMING, 1)
    write_arrays(old / NAMING, 1, {**header, "cast": [{"name": 7, "aliases": []}]}, arrays)
    with pytest.raises(InputError, match=r"naming\.npz: damaged"):
        load_run(old)
    write_arrays(old / NAMING, 3, header, arrays)
    with pytest.raises(InputError, match="upgrade facenamer"):
        load_run(old)


def test_a_guess_is_the_likeliest_name_whatever_is_given(old):
    run = load_run(old)
    probability = np.zeros(run.naming.probability.shape)
    probability[:, -1] = 1
    probability[:3, [1, -1]] = [[0.9, 0.1], [0.3, 0.7], [0.001, 0.999]]
    run = replace(run, naming=replace(run.naming, probability=probability), settings=Settings(min_confidence=0.95))
    assert (run.name[:3], run.guess[:4]) == (["unknown"] * 3, ["Boris", "Boris", "", ""])
    assert run.guess_confidence[:4].tolist() == [0.9, 0.3, 0, 0]
    assert run.confidence[:3].tolist() == [0.1, 0.7, 0.999]
    count = run.show.track_count
    nameless = Run(
        old, Settings(), replace(run.show, cast=()), Naming(("unknown",), np.ones((count, 1)), np.arange(count))
    )
    assert nameless.guess == [""] * count


def test_a_run_prints_short(old):
    run = facenamer.open_run(old)
    assert len(repr(run)) < 100 + len(str(old))
    assert "language='en'" in repr(run.settings)
    assert "mil_c" not in repr(run.settings)
