import importlib
import shutil
import sys
from pathlib import Path

from facenamer.naming.dialogue.weights import load_weights
from facenamer.settings import Settings


def test_the_script_fits_weights_that_name_the_show(written, made, tmp_path, monkeypatch):
    shutil.copytree(written[0], tmp_path / "made")
    (tmp_path / "truth").mkdir()
    shutil.copy(written[1], tmp_path / "truth/made.names.csv")
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "scripts")
    monkeypatch.setattr("dialogue_fitting.STEPS", 10)
    monkeypatch.setattr(sys, "argv", ["fit", str(tmp_path), "--output", str(tmp_path / "weights.json")])
    importlib.import_module("fit_dialogue").main()

    weights = load_weights(tmp_path / "weights.json")
    assert weights != load_weights()
    assert weights["addressee"]["in_the_exchange"] > 0 and weights["picture"]["lips_long"] > 0
    naming = made.naming(Settings(dialogue_weights=tmp_path / "weights.json"))
    assert [naming.names[index] for index in naming.decide()[0]] == made.name.tolist()
