import csv
import gzip
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from facenamer.script import Character, Line
from facenamer.settings import Settings
from facenamer.training.labelled import staged_shows
from scripts.stage_dialogue import is_present
from scripts.staged_cues import cues_of
from scripts.text_corpus import Episode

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


def episode_of(*rows):
    """From (scene, speaker, text)."""
    scenes, speakers, texts = map(list, zip(*rows, strict=True))
    lines = [Line(3.0 * row, 3.0 * row + 2, text) for row, text in enumerate(texts)]
    return Episode("show", 1, lines, speakers, [False] * len(rows), scenes, tuple(map(Character, SPEAKERS)))


@pytest.mark.parametrize(
    ("rows", "speaker"),
    [
        ([("1", "Bob", "Look."), ("1", "Ann", "Sit down, Ann."), ("1", "Carl", "Yes.")], "Bob"),
        ([("1", "Bob", "Look."), ("2", "Ann", "Sit down, Ann."), ("2", "Ann", "No."), ("2", "Carl", "Yes.")], "Carl"),
        ([("1", "Bob", "Look."), ("1", "Ann", "Hello, I'm Ann."), ("1", "Carl", "Yes.")], "Ann"),
        ([("1", "Bob", "Look."), ("1", "Ann", "Sit down, Carl."), ("1", "Carl", "Yes.")], "Ann"),
        ([("1", "Ann", "Look."), ("1", "Ann", "Sit down, Ann.")], "Ann"),
    ],
)
def test_a_line_that_addresses_its_own_speaker_goes_to_a_neighbour(rows, speaker):
    expected = [row[1] for row in rows]
    expected[1] = speaker
    assert [cue.speaker for cue in cues_of(episode_of(*rows), "e1")] == expected


def test_a_silent_addressee_is_in_the_scene_and_one_who_is_talked_about_is_not():
    scene = cues_of(episode_of(("1", "Bob", "Sit down, Ann."), ("1", "Bob", "I told Carl to stay away.")), "e1")
    random = np.random.default_rng(0)
    share = {name: np.mean([is_present(name, scene, random) for _ in range(200)]) for name in SPEAKERS[:4]}
    assert share == pytest.approx({"Ann": 0.95, "Bob": 0.95, "Carl": 0, "Dora": 0}, abs=0.05)
