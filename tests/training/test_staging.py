import csv
import gzip
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from facenamer.settings import Settings
from facenamer.training.labelled import staged_shows

ROOT = Path(__file__).parents[2]
SPEAKERS = ("Ann", "Bob", "Carl", "Dora", "Emil", "Fay")


def write_corpus(folder):
    random = np.random.default_rng(0)
    folder.mkdir()
    with gzip.open(folder / "show.csv.gz", "wt", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["episode", "start_s", "end_s", "scene", "speaker", "text"])
        for episode in ("s01e01", "s02e01"):
            for line in range(300):
                speaker, addressee = random.choice(SPEAKERS, 2, replace=False)
                text = f"Take seat {line}, {addressee}."
                rows.writerow([episode, 3 * line, 3 * line + 2, line // 20, speaker, text])


def staged_files(corpus, output, hash_seed):
    command = [sys.executable, "-m", "scripts.stage_dialogue", corpus, output]
    subprocess.run(command, check=True, cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": hash_seed})
    return {file.relative_to(output): file.read_bytes() for file in output.rglob("*.*")}


def test_staging_gives_the_same_shows_in_every_process(tmp_path):
    write_corpus(tmp_path / "corpus")
    first, second = (staged_files(tmp_path / "corpus", tmp_path / seed, seed) for seed in ("1", "2"))
    assert first == second
    (show,) = staged_shows(tmp_path / "1" / "train", Settings())
    assert set(show.subtitled.truth) == {*SPEAKERS, "unknown"}
