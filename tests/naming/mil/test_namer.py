import csv
import logging
import signal
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from facenamer.episode import Exemplars, Hints
from facenamer.errors import InputError
from facenamer.evaluation import evaluate
from facenamer.evaluation.faces import bag_quality
from facenamer.labels import read_labels
from facenamer.naming import name_show, with_hinted_names
from facenamer.naming.mention_bags import BAGGINGS, mention_bags
from facenamer.naming.mil.losses import LinearMil
from facenamer.naming.mil.training import CHECKPOINT
from facenamer.pipeline import load_show
from facenamer.run import Run
from facenamer.script import Line, Mention, Reference, Script
from facenamer.settings import Settings
from facenamer.settings.parts import built_in_names
from tests.synthetic import write_show


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    folder, truth = write_show(tmp_path_factory.mktemp("mil"), scenes=15, transcripts=False)
    show = load_show(folder)
    return show, read_labels(truth, show)


def name(show, hints=None, **keys):
    """By the method's own scores."""
    return name_show(show, Settings(method="mil", min_confidence=0, **keys), hints)


def given(naming):
    return np.array(naming.names)[naming.decide()[0]]


def true_names(made_up):
    return np.array([made_up[1][row] for row in range(made_up[0].track_count)])


def with_script(show, script):
    return replace(show, episodes=tuple(replace(episode, script=script) for episode in show.episodes))


@pytest.mark.parametrize("keys", [{"loss": loss} for loss in built_in_names("loss")] + [{"bagging": "shot"}], ids=str)
def test_names_the_made_up_show_and_writes_nothing(made_up, keys, tmp_path, monkeypatch, capfd, recwarn):
    monkeypatch.chdir(tmp_path)
    naming, true = name(made_up[0], **keys), true_names(made_up)
    assert (given(naming) == true)[true != "unknown"].mean() > 0.9
    assert naming.probability.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")
    assert not recwarn.list
    assert logging.getLogger("pytorch_lightning").level != logging.ERROR


def test_bags_hold_the_scene_or_each_neighbouring_shot(made_up):
    footage = made_up[0].episodes[1].footage
    line = Line(footage.shots.start_s[8] + 0.1, footage.shots.end_s[8] - 0.1, "")  # the first shot of a scene
    mentions = (Mention(0, "Boris", Reference.SPEAKER), Mention(0, "Alba", Reference.THIRD_PERSON))
    first, second = with_script(made_up[0], Script()).episodes
    show = replace(made_up[0], episodes=(first, replace(second, script=Script((line,), mentions))))

    def rows(start, stop):
        start_s = footage.tracks.start_s
        inside = (start_s >= footage.shots.start_s[start] - 0.2) & (start_s < footage.shots.start_s[stop] - 0.2)
        return (show.first_row[1] + np.flatnonzero(inside)).tolist()

    def bags(bagging):
        return [
            (show.names[bag.name], bag.is_positive, bag.rows.tolist()) for bag in mention_bags(show, BAGGINGS[bagging])
        ]

    assert bags("scene") == [("Boris", True, rows(8, 16)), ("Alba", False, rows(8, 16))]
    assert bags("shot")[:3] == [("Boris", True, rows(shot, shot + 1)) for shot in (7, 8, 9)]


@pytest.mark.parametrize("mentions", [(), (Mention(0, "Alba", Reference.ADDRESSEE),)])
def test_too_few_mentions_name_nobody(made_up, mentions, caplog):
    naming = name(with_script(made_up[0], Script((Line(2, 3, "Alba!"),), mentions)))
    assert set(given(naming)) == {"unknown"}
    assert "Too few mentions" in caplog.text


def test_the_papers_rule_names_every_track(made_up):
    assert "unknown" in given(name(made_up[0]))
    assert "unknown" not in given(name(made_up[0], mil_unknown_below=None, mil_prior=False))


@pytest.mark.parametrize("loss", built_in_names("loss"))
def test_labels_alone_spread_to_the_other_tracks(made_up, loss):
    true = true_names(made_up)
    labels = {int(row): str(each) for each in set(true) for row in np.flatnonzero(true == each)[:8]}
    assert (given(name(with_script(made_up[0], Script()), Hints(labels), loss=loss)) == true).mean() > 0.97


def test_an_exemplar_names_somebody_whom_nobody_mentions(made_up):
    show, true = made_up[0], true_names(made_up)
    descriptor = show.column("descriptor")
    photo = descriptor[true == "unknown"][0]
    is_same = np.linalg.norm(descriptor - photo, axis=1) < 6
    hints = Hints(exemplars=Exemplars(("Eve",), photo[None]))
    is_eve = given(name(with_hinted_names(show, hints), hints)) == "Eve"
    assert is_eve[is_same].mean() > 0.9
    assert not is_eve[true != "unknown"].any()


def test_hinted_groups_shape_the_group_column(made_up):
    one, two = np.flatnonzero(true_names(made_up) == "Alba")[:2].tolist()
    group = name(made_up[0], Hints(groups={one: 0, two: 1})).group
    assert group[one] != group[two]


def test_truth_counts_only_when_tuning_is_asked_for(made_up):
    show, truth = made_up
    bad = {"mil_threshold": 50.0}
    untouched = name(show, Hints(truth=truth), **bad)
    assert set(given(untouched)) == {"unknown"} and untouched.seeds == ()
    tuned = name(show, Hints(truth=truth), mil_tune_on="s01e02", **bad)
    assert sorted(tuned.seeds) == list(range(show.first_row[1], show.track_count))
    assert (given(tuned) == true_names(made_up)).mean() > 0.85
    with pytest.raises(InputError, match="needs a truth= file"):
        name(show, mil_tune_on="first")
    with pytest.raises(InputError, match="no such episode"):
        name(show, Hints(truth=truth), mil_tune_on="s09e09")


def logged(folder, version):
    with (folder / f"logs/version_{version}/metrics.csv").open() as file:
        return list(csv.DictReader(file))


def test_resuming_goes_on_from_the_checkpoint(made_up, tmp_path):
    show, keys = made_up[0], {"loss": "misvm", "mil_c": 30.0}
    whole = name(show, output=tmp_path / "whole", **keys)
    name(show, output=tmp_path, mil_rounds=1, **keys)
    assert load_file(tmp_path / CHECKPOINT)["/state_dict/learner.rounds_done"] == 1
    resumed = name(show, output=tmp_path, mil_resume=tmp_path, **keys)
    log = logged(tmp_path, 1)
    assert (log[0]["epoch"], float(log[-1]["unsettled"])) == ("1", 0)
    assert float(log[-1]["objective"]) == pytest.approx(float(logged(tmp_path / "whole", 0)[-1]["objective"]), rel=0.02)
    assert (given(resumed) == given(whole)).mean() > 0.95
    assert np.array_equal(name(show, mil_resume=tmp_path / CHECKPOINT, **keys).probability, resumed.probability)


def test_a_checkpoint_of_something_else_is_refused(made_up, tmp_path):
    show = made_up[0]
    name(show, output=tmp_path)
    with pytest.raises(InputError, match=r"was trained with other learner .NSK.*not MiSvm"):
        name(show, mil_resume=tmp_path, loss="misvm")
    with pytest.raises(InputError, match="other mentions"):
        name(show, mil_resume=tmp_path, bagging="shot")
    torch.save({"facenamer": Settings()}, tmp_path / "objects.ckpt")
    with pytest.raises(InputError, match="not a checkpoint"):
        name(show, mil_resume=tmp_path / "objects.ckpt")
    with pytest.raises(InputError, match="no such checkpoint"):
        name(show, mil_resume=tmp_path / "absent.ckpt")


def test_tensorboard_log(made_up, tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    name(made_up[0], output=tmp_path, mil_logger="tensorboard")
    assert events.EventAccumulator(str(tmp_path / "logs/version_0")).Reload().Scalars("objective")[0].value > 0


def test_an_interrupt_reaches_the_caller(made_up, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(LinearMil, "rounds", interrupted)
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        name(made_up[0])
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_cuda_agrees_with_the_cpu(made_up):
    assert (given(name(made_up[0], device="cuda")) == given(name(made_up[0], device="cpu"))).mean() > 0.98


def test_bbt_beats_the_paper(shared):
    settings = Settings(method="mil", transcripts="ignore", min_confidence=0)
    show = load_show(shared / "data/kit/bbt", settings)
    scored = evaluate(Run(shared, settings, show, name_show(show, settings)), shared / "data/kit/truth/bbt.names.csv")
    assert scored.figures["paper_accuracy"] >= 0.67


def test_bbt_bags_are_like_the_papers_table_3(shared):
    show = load_show(shared / "data/kit/bbt", Settings(transcripts="ignore", mention_rules="published"))
    rows = bag_quality(show, read_labels(shared / "data/kit/truth/bbt.names.csv", show))
    assert [row["correct"] for row in rows] == pytest.approx([0.96, 0.465, 0.595, 0.923], abs=0.1)
    assert [row["density"] for row in rows] == pytest.approx([0.23, 0.11, 0.29, 0.07], abs=0.03)
