import errno
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from facenamer.cli.main import COMMANDS, run
from facenamer.settings import Settings
from tests.synthetic import write_show


def config_of(folder):
    return yaml.safe_load((folder / "config.yaml").read_text())


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    return write_show(tmp_path_factory.mktemp("Zoë's [a=b], (c) ${d}") / "in ${x}, [y]=é", episodes=1)[0]


def test_help_imports_neither_torch_nor_pandas():
    check = f"""
import sys
from facenamer.cli.main import run
assert all(run([*command, "--help"]) == 0 for command in [[], *([name] for name in {list(COMMANDS)})])
sys.exit("torch" in sys.modules or "pandas" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, check=False).returncode == 0


def test_name_prints_the_characters_and_writes_only_its_output(show, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(["name", str(show), "output=a, b=[é]", "language=en", "seed=3"]) == 0
    assert "Chandra" in capsys.readouterr().out
    assert [path.name for path in tmp_path.iterdir()] == ["a, b=[é]"]
    config = config_of(tmp_path / "a, b=[é]")
    assert (config["input"], config["language"], config["seed"]) == (str(show), "en", 3)


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        ("metod=em", "did you mean method?"),
        ("method=emm", "method=emm: choose from dialogue, em, exemplar, mil"),
        ("transcripts=no", "'use' or 'ignore'"),
        ("min_confidence=2", "less than or equal to 1"),
        ("loss=nsk,smil", "add -m"),
        ("experiment=absent", "choose from"),
        ("seed=[", "seed"),
        ("--output", "key=value"),
        ("truth=absent.csv", "absent.csv: No such file"),
    ],
)
def test_a_mistake_gets_one_line(show, capsys, mistake, said):
    assert run(["name", str(show), mistake]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert said in line


def test_a_users_own_namer_joins_by_a_group_file(show, tmp_path, monkeypatch, capsys):
    (tmp_path / "method").mkdir()
    (tmp_path / "method/first.yaml").write_text("# @package _global_\nmethod: own_namer:first\n")
    (tmp_path / "own_namer.py").write_text(
        "import numpy as np\nfrom facenamer.episode import Naming\n"
        "def first(show, settings, hints):\n"
        "    zeros = np.zeros(show.track_count, int)\n"
        "    return Naming(show.names, np.eye(len(show.names))[zeros], zeros)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert run(["name", str(show), "--config-dir", str(tmp_path), "method=first"]) == 0
    printed = capsys.readouterr().out
    assert "Alba" in printed
    assert "Boris" not in printed


def test_a_sweeps_job_n_writes_to_folder_n(show, tmp_path):
    assert (
        run(["name", "-m", f"input={show}", f"output={tmp_path}", "method=mil", "loss=nsk,smil", "bagging=scene,shot"])
        == 0
    )
    points = [(config["loss"], config["bagging"]) for config in (config_of(tmp_path / str(n)) for n in range(4))]
    assert points == [("nsk", "scene"), ("nsk", "shot"), ("smil", "scene"), ("smil", "shot")]


def test_optuna_maximises_the_jobs_metric(show, tmp_path):
    pytest.importorskip("hydra_plugins.hydra_optuna_sweeper")
    search = [
        "hydra/sweeper=optuna",
        "hydra.sweeper.direction=maximize",
        "hydra.sweeper.n_trials=2",
        "hydra.sweeper.n_jobs=1",
    ]
    keys = [f"output={tmp_path}", f"truth={show.parent / 'truth.csv'}", "min_confidence=interval(0,0.5)"]
    assert run(["name", "-m", str(show), *search, *keys]) == 0
    assert yaml.safe_load((tmp_path / "optimization_results.yaml").read_text())["best_value"] > 0.9


def test_a_library_is_named_show_by_show_and_a_bad_one_is_listed(tmp_path, capsys):
    library = tmp_path / "library"
    library.mkdir()
    for name, cast in {"one": ("Alba", "Boris"), "two": ("Enzo", "Farah")}.items():
        write_show(tmp_path / name, episodes=1, cast=cast)[0].rename(library / name)
    (library / "empty").mkdir()
    (library / "notes.txt").write_text("to do")
    assert run(["name", *map(str, sorted(library.iterdir())), f"output={tmp_path / 'out'}"]) == 3
    assert "2 of 3 shows done" in capsys.readouterr().out
    tracks = (tmp_path / "out/two/tracks.csv").read_text()
    assert "Enzo" in tracks
    assert "Alba" not in tracks
    assert run(["name", str(library)]) == 1
    assert "several shows" in capsys.readouterr().err


def test_a_show_that_the_system_refuses_does_not_end_the_library(tmp_path, capsys, monkeypatch):
    shows = [write_show(tmp_path / name, episodes=1)[0].rename(tmp_path / f"{name} show") for name in ("one", "two")]
    iterdir = Path.iterdir

    def refusing(folder):
        if folder == shows[0]:
            raise PermissionError(errno.EACCES, "Permission denied", folder)
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", refusing)
    assert run(["name", *map(str, shows), f"output={tmp_path / 'out'}"]) == 3
    assert "one show: Permission denied" in capsys.readouterr().out
    assert (tmp_path / "out/two show/tracks.csv").exists()


def test_a_cast_printed_to_a_file_keeps_every_letter_under_a_windows_code_page(tmp_path):
    show = write_show(tmp_path, episodes=1, scenes=1, cast=("Łucja", "Борис"))[0]
    command = [sys.executable, "-m", "facenamer", "cast", show]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert {"Łucja", "Борис"} <= set(done.stdout.decode("utf-8").split())


def test_the_reference_of_keys_is_current_and_whole(capsys):
    assert run(["keys", "format=markdown"]) == 0
    page = (Path(__file__).parents[2] / "docs/keys.md").read_text(encoding="utf-8")
    assert page == capsys.readouterr().out, "run `make docs`"
    assert sorted(re.findall(r"^\| `(\w+)`", page, re.MULTILINE)) == sorted(Settings.model_fields)
