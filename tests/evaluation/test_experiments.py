"""Loggers, the Trainer's keys, shows as configs, and a paper's table."""

import csv
import json
import re
from html import escape

import numpy as np
import pytest
import yaml
from markdown_it import MarkdownIt

import facenamer
from facenamer.cli.hydra_app import launch
from facenamer.cli.main import run as command
from facenamer.evaluation import evaluate
from facenamer.evaluation.paper_table import Cell, PaperTable, Row
from facenamer.run import load_run
from facenamer.settings import Settings
from tests.synthetic import write_show


def read_rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    """A show that EM and miSVM need several steps for, and its truth."""
    return write_show(tmp_path_factory.mktemp("noisy"), episodes=1, scenes=8, noise=1.6)


@pytest.mark.parametrize(
    ("keys", "limit", "own"),
    [
        ({"method": "em"}, "em_iterations", "log_likelihood"),
        ({"method": "mil", "loss": "misvm"}, "mil_rounds", "objective"),
    ],
)
def test_each_logged_accuracy_is_that_of_a_run_stopped_there(noisy, tmp_path, keys, limit, own):
    show, truth = noisy
    run = facenamer.name(show, output=tmp_path / "logged", truth=truth, **keys, **{"trainer.max_epochs": 2})
    stopped = facenamer.name(show, output=tmp_path / "stopped", logger="none", min_confidence=0, **keys, **{limit: 1})
    log = read_rows(run.folder / "logs/version_0/metrics.csv")
    whole = facenamer.name(show, output=tmp_path / "whole", logger="none", min_confidence=0, **keys, **{limit: 2})
    expected = [evaluate(each, truth).figures["accuracy"] for each in (stopped, whole)]
    assert [float(row["accuracy"]) for row in log] == pytest.approx(expected, abs=1e-6)
    assert log[0][own] != log[1][own]
    hyperparameters = yaml.safe_load((run.folder / "logs/version_0/hparams.yaml").read_text())
    assert hyperparameters.items() >= {**keys, "trainer.max_epochs": 2, "mil_c": 3.0}.items()
    assert not (stopped.folder / "logs").exists()


def test_em_names_alike_with_and_without_the_trainer(noisy, tmp_path):
    plain = facenamer.name(noisy[0], output=tmp_path / "plain", method="em")
    logged = facenamer.name(noisy[0], output=tmp_path / "logged", method="em", logger="csv")
    np.testing.assert_array_equal(plain.naming.probability, logged.naming.probability)
    assert not (plain.folder / "logs").exists()
    assert "accuracy" not in read_rows(logged.folder / "logs/version_0/metrics.csv")[0]


def test_a_callback_stops_a_solver(noisy, tmp_path):
    stopping = {"_target_": "pytorch_lightning.callbacks.EarlyStopping", "monitor": "accuracy", "mode": "max"}
    callbacks = {"trainer.callbacks": [{**stopping, "min_delta": 1.0, "patience": 1}]}
    run = facenamer.name(noisy[0], output=tmp_path, truth=noisy[1], method="em", **callbacks)
    assert len(read_rows(run.folder / "logs/version_0/metrics.csv")) == 2


def test_each_job_of_a_sweep_is_one_offline_run_of_wandb(noisy, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    for folder in ("WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(folder, str(tmp_path / "home"))
    wandb = pytest.importorskip("wandb")
    keys = ["method=em", "em_bins=3,4", "logger=wandb", "logger.offline=true", "trainer.max_epochs=1"]
    try:
        assert command(["name", str(noisy[0]), "-m", f"truth={noisy[1]}", f"output={tmp_path}", *keys]) == 0
    finally:
        wandb.teardown()
    for job in "01":
        [record] = (tmp_path / job).glob("wandb/offline-run-*/*.wandb")
        assert all(word in record.read_bytes() for word in (b"named_recall", b"em_bins"))


def test_the_trainers_keys_need_no_plus():
    jobs = []
    launch(jobs.append, {"trainer": "ddp_sim", "trainer.max_epochs": "3", "mil_logger": "tensorboard"}, [])
    assert jobs[0].part("trainer").arguments == {"accelerator": "cpu", "devices": 2, "strategy": "ddp", "max_epochs": 3}
    assert (jobs[0].device, jobs[0].logger) == ("cpu", "tensorboard")
    assert Settings(**{"trainer.accelerator": "gpu"}).device == "cuda"


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (["trainer.max_epoch=1"], "unexpected keyword argument 'max_epoch'"),
        (["method=em", "trainer.max_epochs=-5"], "max_epochs"),
        (["logger=comet"], "choose from csv, none, tensorboard, wandb"),
        (["data=absent"], "choose from bbt, buffy"),
    ],
)
def test_a_mistake_gets_one_line(noisy, tmp_path, capsys, keys, said):
    assert command(["name", str(noisy[0]), f"output={tmp_path}", *keys]) == 1
    assert said in capsys.readouterr().err.splitlines()[-1]


def test_a_table_over_shows_and_seeds(noisy, tmp_path):
    shows = {"noisy": noisy, "clean": write_show(tmp_path, episodes=1, scenes=3, seed=1)}
    for group in ("data", "experiment"):
        (tmp_path / "conf" / group).mkdir(parents=True)
    for bins, (name, (show, truth)) in enumerate(shows.items(), start=3):
        config = {"input": str(show), "truth": str(truth), "em_bins": bins}
        (tmp_path / f"conf/data/{name}.yaml").write_text(json.dumps(config))
    rows = {"method=em": {"noisy": 0.1}, "method=em em_labelled=0.2": {"noisy": [0.2, 0.3]}, "method=mil": {"clean": 1}}
    published = {"source": "A & B", "figure": "named_recall", "rows": rows}
    experiment = {"method": "em", "em_picks": "random", "logger": "none", "published": published}
    (tmp_path / "conf/experiment/mine.yaml").write_text(f"# @package _global_\n{json.dumps(experiment)}")
    keys = ["experiment=mine", "data=noisy,clean", "em_labelled=0.1,0.2", "seed=0,1", f"output={tmp_path / 'out'}"]
    assert command(["table", "--config-dir", str(tmp_path / "conf"), *keys]) == 0

    by_hand = {}
    for job in range(8):
        run = load_run(tmp_path / f"out/{job}")
        assert run.settings.input == shows[run.settings.data][0]
        recall = evaluate(run, shows[run.settings.data][1]).figures["named_recall"]
        by_hand.setdefault((str(run.settings.em_labelled), run.settings.data), []).append(recall)
    table = read_rows(tmp_path / "out/evaluation/table.csv")
    assert [row["published"] for row in table] == ["0.100", "", "0.200, 0.300", ""]
    for row in table:
        recalls = by_hand[row["em_labelled"], row["show"]]
        found = [float(row[name]) for name in ("named_recall", "deviation", "seeds")]
        assert found == pytest.approx([np.mean(recalls), np.std(recalls), 2], abs=1e-4)
    assert float(table[0]["deviation"]) > 0
    for row in read_rows(tmp_path / "out/evaluation/ranking.csv"):
        means = [np.mean(by_hand[row["em_labelled"], show]) for show in shows]
        found = [float(row[name]) for name in ("named_recall_noisy", "named_recall_clean", "named_recall")]
        assert found == pytest.approx([*means, np.mean(means)], abs=1e-4)
    markdown = (tmp_path / "out/evaluation/table.md").read_text("utf-8")
    assert markdown.startswith("| em_labelled | noisy | noisy, published | clean |\n")
    assert re.search(
        r"0\.2 & [\d.]+ \$\\pm\$ [\d.]+ & 0\.200, 0\.300", (tmp_path / "out/evaluation/table.tex").read_text()
    )


def test_a_tables_text_stays_text():
    odd = "[a|b] <i>*_x_* \\input{f} & 5% $#~^\n"
    table = PaperTable("accuracy", odd, [Row({"key": odd}, {odd: Cell(0.5, 0.0, 1, (0.4,))})])
    cells = re.findall(r"<t[hd][^>]*>(.*)</t[hd]>", MarkdownIt("js-default").render(table.markdown()))
    plain = escape(odd.strip(), quote=False)
    assert cells == ["key", plain, f"{plain} , published", plain, "0.500", "0.400"]
    row = table.latex().splitlines()[6]
    assert row.startswith(
        r"{[}a\textbar{}b] \textless{}i\textgreater{}{*}\_x\_{*} \textbackslash{}input\{f\} \& 5\% \$\#"
    )
    assert len(re.split(r"(?<!\\)&", row)) == 3
