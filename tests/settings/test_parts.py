"""Choosing parts by name, by config and as objects, and what a stored run may not make us do."""

import importlib
import pickle
import sys
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
import yaml

import facenamer
from facenamer.cli.hydra_app import launch
from facenamer.cli.main import run
from facenamer.episode import Naming
from facenamer.errors import InputError
from facenamer.settings import Settings, parse_settings
from facenamer.settings.mil import MilSettings
from facenamer.settings.parts import KINDS, UntrustedPartError, built_in, built_in_names
from tests.synthetic import write_show

OWN_NAMER = """
import numpy as np
from facenamer.episode import Naming

def constant(show, settings, hints, column=0):
    column = getattr(settings, "my_column", column)
    return Naming(show.names, np.eye(len(show.names))[[column] * show.track_count], np.zeros(show.track_count, int))
"""


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    return write_show(tmp_path_factory.mktemp("parts"), episodes=1, scenes=3)[0]


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "own_parts.py").write_text(OWN_NAMER)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path / "own_parts.py"
    sys.modules.pop("own_parts", None)


def composed(**keys):
    jobs = []
    launch(jobs.append, keys, [])
    return jobs[0]


@pytest.mark.parametrize("kind", KINDS)
def test_hydra_and_python_agree_on_every_built_in_part(kind):
    for name in built_in_names(kind):
        assert composed(**{kind: name}) == Settings(**{kind: name})
        assert set(built_in(kind, name).flat_keys.values()) <= set(Settings.model_fields)
    assert len({repr(Settings(**{kind: name})) for name in built_in_names(kind)}) == len(built_in_names(kind))


def test_an_argument_and_its_flat_key_are_one_setting():
    flat = Settings(loss="sisl", mil_top_k=2)
    assert composed(loss="sisl", **{"loss.k": "2"}) == composed(loss="sisl", mil_top_k="2") == flat
    assert flat.part("loss").build(dim=3).k == 2
    assert composed(**{"loss.c": "7"}).mil_c == 7
    assert composed(method="em", **{"method.iterations": "4"}).em_iterations == 4
    assert composed(bagging="shot", **{"bagging.reach": "2"}).part("bagging").arguments == {"reach": 2}


def test_the_command_line_beats_an_experiment():
    settings = composed(experiment="em_figure8", likelihood="joint", **{"likelihood.cluster_threshold": "2"})
    assert (settings.method, settings.likelihood, settings.em_cluster_threshold) == ("em", "joint", 2)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (["loss.gama=1"], "loss.gama: give loss=NAME"),
        (["+loss.gama=1"], "loss=nsk: got an unexpected keyword argument 'gama'"),
        (["loss.c=-1"], "greater than 0"),
        (["method=absent_module:f"], "method=absent_module:f: cannot be imported"),
        (["my_temp=1"], "+my_temp adds one of your own"),
    ],
)
def test_a_mistake_in_a_part_gets_one_line(show, capsys, keys, said):
    assert run(["name", str(show), *keys]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert said in line


def test_own_arguments_and_keys_are_swept_and_recorded(show, own_module, tmp_path):
    (tmp_path / "method").mkdir()
    (tmp_path / "method/mine.yaml").write_text("_target_: own_parts.constant\ncolumn: 0\n")
    common = ["name", str(show), f"output={tmp_path / 'out'}", "-m"]
    assert run([*common, "--config-dir", str(tmp_path), "method=mine", "method.column=1,2"]) == 0
    assert [facenamer.open_run(tmp_path / "out" / job).name[0] for job in "01"] == ["Boris", "Chandra"]
    assert yaml.safe_load((tmp_path / "out/1/config.yaml").read_text())["method.column"] == 2
    assert run([*common, "method=own_parts:constant", "+my_column=3"]) == 0
    opened = facenamer.open_run(tmp_path / "out/0")
    assert (opened.name[0], opened.settings.my_column) == ("Dmitri", 3)


@dataclass
class Constant:
    column: int = 0

    def __call__(self, show, settings, hints):
        probability = np.eye(len(show.names))[[self.column] * show.track_count]
        return Naming(show.names, probability, np.zeros(show.track_count, int))


@pytest.mark.parametrize("method", [Constant(1), partial(Constant, column=1), {"_target_": Constant, "column": 1}])
def test_python_takes_the_objects_themselves(show, tmp_path, method):
    assert set(facenamer.name(show, output=tmp_path, method=method).name) == {"Boris"}
    assert set(facenamer.open_run(tmp_path).name) == {"Boris"}


def test_an_argument_may_be_a_part_itself():
    nested = {"_target_": "fractions.Fraction", "numerator": 3, "denominator": 4}
    part = Settings(method={"_target_": "types.SimpleNamespace", "scale": [nested]}).part("method")
    assert part.build().scale == [0.75]


def test_identity_follows_arguments_state_code_and_files(own_module, tmp_path):
    def identity(choice):
        return Settings(method=choice).part("method").identity()

    (weights := tmp_path / "weights").write_text("a")
    config = {"_target_": "own_parts.constant", "column": str(weights)}
    seen = [identity(config), identity({**config, "column": 1})]
    assert identity(config) == seen[0]
    weights.write_text("ab")
    seen.append(identity(config))
    own_module.write_text(OWN_NAMER + "# edited\n")
    seen.append(identity(config))
    from fractions import Fraction

    seen += [identity(Fraction(1)), identity(Fraction(2)), identity(lambda: 1), identity(lambda: 2)]
    assert len(set(map(repr, seen))) == len(seen)
    assert identity(Fraction(1)) == identity(Fraction(1))


def test_a_stage_gets_only_its_own_keys_and_parts():
    narrow = Settings(method=lambda *_: None, bagging="shot", **{"bagging.reach": 2}).only(MilSettings)
    assert pickle.loads(pickle.dumps(narrow)).part("bagging").arguments == {"reach": 2}
    assert not hasattr(narrow, "method")


def test_opening_a_corrected_run_imports_nothing_that_it_names(show, own_module, tmp_path, caplog):
    labels = tmp_path / "labels.csv"
    labels.write_text("episode,track,name\ns01e01,0,Boris\n")
    keys = {"method": "own_parts:constant", "method.column": 2}
    folder = facenamer.name(show, output=tmp_path / "run", labels=labels, **keys).folder
    del sys.modules["own_parts"]
    labels.write_text("episode,track,name\ns01e01,1,Zed\n")
    assert facenamer.open_run(folder).name[:3] == ["unknown", "Zed", "Chandra"]
    assert "own_parts" not in sys.modules
    assert "only their own tracks" in caplog.text
    for given in ("own_parts:constant", importlib.import_module("own_parts").constant):
        assert facenamer.open_run(folder, method=given).name[:3] == ["Chandra", "Zed", "Chandra"]


@pytest.mark.parametrize(
    "stored",
    [
        {"loss": "own_parts:constant"},
        {"loss": {"_target_": "own_parts.constant"}},
        {"loss": "nsk", "loss.balanced": [{"a": {"_target_": "own_parts.constant"}}]},
    ],
)
def test_stored_settings_are_only_data(own_module, stored):
    settings = Settings.from_stored(stored)
    for derived in (settings, settings.only(MilSettings), settings.changed(**{"loss.c": 2}), settings.model_copy()):
        for use in ("build", "function", "check"):
            with pytest.raises(UntrustedPartError):
                getattr(derived.part("loss"), use)()
    assert parse_settings({"loss": "nsk"}, settings).part("loss").build(dim=2).balanced is True
    assert "own_parts" not in sys.modules


def test_python_refuses_a_key_that_is_not_marked_as_ones_own():
    with pytest.raises(InputError, match="did you mean method"):
        Settings(metod="em")
    assert Settings(**{"+my_temp": 0.1}).my_temp == 0.1
