"""The example package, installed as a user would install it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from matplotlib.cbook import get_sample_data
from PIL import Image

from facenamer.evaluation import evaluate
from facenamer.run import load_run
from tests.pipeline.clips import write_clip
from tests.synthetic import write_show

CHECKOUT = Path(__file__).parents[2]
# One process, because importing torch and Lightning is most of the time.
USER = """
import runpy, sys
from facenamer.cli.main import run

tests, show, video = sys.argv[1:]
for name, test in runpy.run_path(tests).items():
    if name.startswith("test_"):
        test()
sweep = ["method=mil", "loss=soft_max", "loss.temperature=0.2,2", "mil_rounds=20", "output=losses"]
assert run(["name", "-m", show, *sweep]) == 0
assert run(["extract", "-m", video, "embedder=mean_colours", "embedder.cells=2,3", "output=embedders"]) == 0
"""


def test_the_example_adds_a_loss_and_an_embedder_whose_keys_are_swept(tmp_path):
    example = shutil.copytree(CHECKOUT / "examples/my_parts", tmp_path / "example")
    install = ["install", "--quiet", "--no-index", "--no-build-isolation", "--target", tmp_path / "site", example]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    show, truth = write_show(tmp_path, episodes=1)
    portrait = Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).reduce(2)
    write_clip(video := tmp_path / "clip.mp4", [np.array(portrait)] * 15)
    command = [sys.executable, "-c", USER, example / "test_my_parts.py", show, video]
    path = os.pathsep.join([str(tmp_path / "site"), str(CHECKOUT)])
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    cold, hot = (load_run(tmp_path / "losses" / job) for job in "01")
    assert [run.settings.as_json()["loss.temperature"] for run in (cold, hot)] == [0.2, 2]
    assert len({(run.folder / "logs/version_0/metrics.csv").read_text() for run in (cold, hot)}) == 2
    assert evaluate(hot, truth).figures["accuracy"] > 0.7
    shapes = [load_run(tmp_path / "embedders" / job).show.column("descriptor").shape for job in "01"]
    assert shapes == [(1, 12), (1, 27)]
