from dataclasses import replace

import numpy as np
import pytest

from facenamer.episode import Naming
from facenamer.errors import InputError
from facenamer.naming.model import MODEL_VERSION, load_model, save_model
from facenamer.script import Character
from facenamer.support.archive import write_arrays


def test_a_model_names_a_new_episode_without_text(made, tmp_path):
    first = made.episodes(0)
    show = replace(first.show, cast=(Character("Alba", ("Zoë O'Brien, Jr.",)), *first.show.cast[1:]))
    save_model(show, first.naming(), tmp_path / "model.npz")
    embedder, cast, exemplars = load_model(tmp_path / "model.npz")
    assert (embedder, cast) == (show.episodes[0].footage.source.embedder, show.cast)
    assert made.episodes(1).silent().accuracy(exemplars=exemplars) == 1


def test_a_model_does_not_name_other_people(made, tmp_path):
    save_model(made.show, made.naming(), tmp_path / "model.npz")
    others = made.described(made.show.column("descriptor")[:, ::-1]).silent()
    assert set(others.given(exemplars=load_model(tmp_path / "model.npz")[2])) == {"unknown"}


def test_guesses_are_not_saved(made, tmp_path):
    probability = np.tile([0.6, 0, 0, 0, 0.4], (made.show.track_count, 1))
    save_model(made.show, Naming(made.show.names, probability, made.naming().group), tmp_path / "model.npz")
    exemplars = load_model(tmp_path / "model.npz")[2]
    assert exemplars.name == ()
    assert made.accuracy(exemplars=exemplars) == 1


@pytest.mark.parametrize(
    ("version", "names", "descriptor", "cause"),
    [
        (MODEL_VERSION + 1, ["Ann"], np.ones((1, 4)), "format version"),
        (MODEL_VERSION, ["Ann"], np.ones((2, 4)), "not a character model"),
        (MODEL_VERSION, ["Ann"], np.full((1, 4), np.nan), "not a character model"),
        (MODEL_VERSION, None, np.ones((1, 4)), "not a character model"),
        (MODEL_VERSION, ["Ann"], np.array([[{}]], dtype=object), "damaged"),
    ],
)
def test_a_bad_model_is_refused(tmp_path, version, names, descriptor, cause):
    write_arrays(tmp_path / "m.npz", version, {"embedder": "x", "cast": [], "names": names}, {"descriptor": descriptor})
    with pytest.raises(InputError, match=rf"m\.npz: .*{cause}"):
        load_model(tmp_path / "m.npz")
