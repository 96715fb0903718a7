import csv
import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from facenamer.cli.evaluate import run as evaluate_command
from facenamer.cli.main import run as command
from facenamer.episode import Naming
from facenamer.errors import InputError
from facenamer.labels import read_labels
from facenamer.run import save_state
from facenamer.run.folders import SWEEP
from facenamer.script import Character
from tests.synthetic import write_csv

EXPERIMENTS = sorted(path.stem for path in (Path(__file__).parents[2] / "conf/experiment").glob("mil_*.yaml"))


def save(run, folder, **keys):
    save_state(replace(run, folder=folder, settings=run.settings.model_copy(update=keys)))


def read_rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def svg_texts(path):
    return [text.text for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_a_run_is_printed_and_written(made_up, tmp_path, capsys):
    save(made_up[0], tmp_path, truth=made_up[1])
    assert command(["evaluate", f"run={tmp_path}"]) == 0
    accuracy = json.loads((tmp_path / "evaluation/figures.json").read_text())["accuracy"]
    assert accuracy == pytest.approx(0.8, abs=0.005)
    assert ["accuracy", f"{accuracy:.3f}"] in map(str.split, capsys.readouterr().out.splitlines())
    assert float(read_rows(tmp_path / "evaluation/curve.csv")[-1]["precision"]) == round(accuracy, 4)

    assert command(["evaluate", str(tmp_path), "swap=groups"]) == 0
    swapped = json.loads((tmp_path / "evaluation-true_groups/figures.json").read_text())
    assert swapped["accuracy_without_swap"] == accuracy < swapped["accuracy"]


def names_nobody(show, settings, hints):
    return Naming(show.names, np.eye(len(show.names))[[-1] * show.track_count], np.arange(show.track_count))


def test_a_swap_runs_a_users_own_method_only_when_it_is_given_again(made_up, tmp_path, capsys):
    run, truth = made_up
    own = "tests.evaluation.test_command:names_nobody"
    save_state(replace(run, folder=tmp_path, settings=run.settings.changed(method=own, truth=truth)))
    assert command(["evaluate", str(tmp_path), "swap=groups"]) == 1
    assert "method=" in capsys.readouterr().err
    assert command(["evaluate", str(tmp_path), "swap=groups", f"method={own}"]) == 0
    assert json.loads((tmp_path / "evaluation-true_groups/figures.json").read_text())["named_recall"] == 0


def test_a_run_that_was_told_every_name_gets_no_figures(made_up, tmp_path):
    run, truth = made_up
    save(replace(run, hints=replace(run.hints, labels=read_labels(truth, run.show))), tmp_path)
    with pytest.raises(InputError, match="nothing to score"):
        evaluate_command([f"run={tmp_path}", f"truth={truth}"])
    assert not (tmp_path / "evaluation").exists()


def test_names_stay_text(made_up, tmp_path, recwarn):
    run = made_up[0]
    odd = ("=SUM(A1)", r"Ke$ha \frac$", "<b>&Co", "田中")
    episodes = tuple(replace(each, script=replace(each.script, mentions=())) for each in run.show.episodes)
    show = replace(run.show, episodes=episodes, cast=tuple(map(Character, odd)))
    save(replace(run, show=show, naming=replace(run.naming, names=show.names)), tmp_path)
    write_csv(tmp_path / "t.csv", "episode,track,name", [("s01e01", *each) for each in enumerate(odd)])
    assert command(["evaluate", f"run={tmp_path}", f"truth={tmp_path / 't.csv'}"]) == 0
    assert set(odd) <= set(svg_texts(tmp_path / "evaluation/confusion.svg"))
    assert {"'=SUM(A1)", *odd[1:]} <= {row["name"] for row in read_rows(tmp_path / "evaluation/characters.csv")}
    assert not recwarn.list


def test_a_sweep_is_ranked_with_seeds_averaged(made_up, tmp_path, capsys):
    run, truth = made_up
    worse = replace(run, naming=replace(run.naming, probability=np.roll(run.naming.probability, 2, axis=1)))
    for job, (each, c, seed) in enumerate([(worse, 1.0, 0), (run, 1.0, 1), (run, 9.0, 0), (run, 9.0, 1)]):
        save(each, tmp_path / str(job), mil_c=c, seed=seed)
    (tmp_path / "4").mkdir()
    (tmp_path / "t.csv").write_text(truth.read_text() + "s09e09,0,Alba,Alba\n")
    assert command(["evaluate", f"run={tmp_path}", f"truth={tmp_path / 't.csv'}"]) == 0
    notices = capsys.readouterr().err
    assert "did not finish: job 4" in notices and notices.count("about other episodes") == 1
    rows = read_rows(tmp_path / "evaluation/ranking.csv")
    assert [(row["job"], row["mil_c"]) for row in rows] == [("2,3", "9.0"), ("0,1", "1.0")]
    figures = [float(row[name]) for row in rows for name in ("accuracy", "deviation")]
    assert figures == pytest.approx([0.8, 0, 0.4, 0.4], abs=0.005)
    assert sum("mil_c=" in text for text in svg_texts(tmp_path / "evaluation/curves.svg")) == 2
    assert "mil_c" in svg_texts(tmp_path / "evaluation/by_mil_c.svg")


@pytest.mark.parametrize("older_start", ["100", None])
def test_a_shorter_sweep_is_not_ranked_with_an_older_ones_jobs(made_up, tmp_path, capsys, older_start):
    run, truth = made_up
    for job, start in {"0": "200", "1": "200", "2": older_start, "by hand": None}.items():
        save(run, tmp_path / job, min_confidence=len(list(tmp_path.iterdir())) / 10)
        if start:
            (tmp_path / job / SWEEP).write_text(start)
    assert command(["evaluate", f"run={tmp_path}", f"truth={truth}"]) == 0
    assert "an older sweep made them: job 2\n" in capsys.readouterr().err
    assert {row["job"] for row in read_rows(tmp_path / "evaluation/ranking.csv")} == {"0", "1", "by hand"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ([], "truth= is missing"),
        (["truth=absent.csv"], "absent.csv"),
        (["swap=all"], "choose from groups, mentions, both"),
        (["swap=mentions"], "needs mentions=FILE"),
        (["top=0"], "top=0"),
        (["trth=x"], "did you mean truth"),
    ],
)
def test_mistakes_get_one_line(made_up, tmp_path, capsys, keys, message):
    save(made_up[0], tmp_path)
    assert command(["evaluate", f"run={tmp_path}", *keys]) == 1
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_experiments_give_the_papers_jobs(experiment, tmp_path):
    from facenamer.cli.hydra_app import launch

    jobs = []
    launch(jobs.append, {"experiment": experiment, "input": str(tmp_path), "output": str(tmp_path / "out")}, [])
    count = {"mil_table4": 6, "mil_figure3": 6, "mil_table2": 2, "mil_table5": 2, "mil_shot_bags": 2}.get(experiment, 1)
    count = 12 if experiment == "mil_descriptors" else count
    distinct = {(job.method, job.loss, job.bagging, job.mention_rules, job.embedder) for job in jobs}
    assert len(distinct) == len(jobs) == count
    assert all((job.method, job.transcripts) in (("mil", "ignore"), ("exemplar", "use")) for job in jobs)
