"""`adapt=` as a job: what it gains, resuming, two processes, and the tuned embedder on later episodes."""

import csv
import pickle
import shutil
from dataclasses import dataclass

import numpy as np
import pytest
import pytorch_lightning as pl
import torch
from safetensors.torch import load_file

import facenamer
from facenamer.errors import InputError
from facenamer.evaluation import evaluate
from facenamer.faces.embedders import FACENET_FILES
from facenamer.faces.embedders.facenet import load_facenet
from facenamer.faces.protocols import EmbeddingNetwork
from facenamer.pipeline import write_run
from facenamer.run.folders import MODEL, TUNED
from facenamer.settings import Settings
from facenamer.training.adaptation.networks import load_backbone
from facenamer.training.adaptation.stored import TunedEmbedder
from tests.extraction.videos import head, scene, write_video
from tests.synthetic import write_show

QUICK = {"adapt": "tracks", "adapt_batch": 32, "trainer.max_epochs": 2}


def logged(run, version=0):
    with (run.folder / f"logs/adapt/version_{version}/metrics.csv").open() as file:
        return list(csv.DictReader(file))


def change(run):
    return load_file(run.folder / TUNED)["/weights/head.change"]


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    """A show, its truth, and a later episode with no text."""
    home = tmp_path_factory.mktemp("tuning")
    show, truth = write_show(home, scenes=6, noise=1.0, dim=32)
    (home / "later").mkdir()
    for file in show.glob("s01e02.*"):
        file.unlink() if file.suffix in (".srt", ".txt") else file.rename(home / "later" / file.name)
    return show, truth, home / "later"


@pytest.fixture(scope="module")
def tuned(made_up, tmp_path_factory):
    return facenamer.name(made_up[0], output=tmp_path_factory.mktemp("tuned"), truth=made_up[1], **QUICK)


def separation(descriptors, names):
    """By how much one person's faces are more alike than two people's."""
    unit = torch.nn.functional.normalize(torch.tensor(descriptors - descriptors.mean(axis=0))).numpy()
    is_same = np.equal.outer(names, names)
    return (unit @ unit.T)[is_same].mean() - (unit @ unit.T)[~is_same].mean()


def test_a_saved_model_brings_its_embedder_to_later_episodes(made_up, tuned, tmp_path):
    _, truth, later = made_up
    run = facenamer.name(later, output=tmp_path, model=tuned.folder)
    with truth.open() as file:
        people = [row["person"] for row in csv.DictReader(file) if row["episode"] == "s01e02"]
    before = np.load(later / "s01e02.descriptors.npy")
    assert separation(run.show.column("descriptor"), people) > separation(before, people) + 0.004
    assert evaluate(run, truth).figures["named_recall"] > 0.9
    assert run.show.episodes[0].footage.source.embedder == tuned.show.episodes[0].footage.source.embedder
    assert torch.equal(change(run), change(tuned))  # so that this run is a model too


def test_the_whole_change_of_the_head_parts_people_further(made_up, tmp_path, monkeypatch):
    early, truth, later = made_up
    monkeypatch.setattr("facenamer.training.adaptation.tuning.KEPT_OF_CONTRAST", 1.0)
    undamped = facenamer.name(early, output=tmp_path / "early", **QUICK)
    run = facenamer.name(later, output=tmp_path / "later", model=undamped.folder)
    with truth.open() as file:
        people = [row["person"] for row in csv.DictReader(file) if row["episode"] == "s01e02"]
    before = np.load(later / "s01e02.descriptors.npy")
    assert separation(run.show.column("descriptor"), people) > separation(before, people) + 0.01


def test_a_model_is_never_in_its_folder_without_its_embedder(made_up, tuned, tmp_path, monkeypatch):
    def full_disk(embedder, path):
        raise OSError("No space left on device")

    plain = facenamer.name(made_up[2], output=tmp_path)
    model = (tmp_path / MODEL).read_bytes()
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(TunedEmbedder, "save", full_disk)
        facenamer.name(made_up[2], output=tmp_path, model=tuned.folder)
    assert (tmp_path / MODEL).read_bytes() == model
    assert facenamer.open_run(tmp_path).name == plain.name

    # As the review does after a correction.
    later = facenamer.name(made_up[2], output=tmp_path, model=tuned.folder)
    write_run(later)
    assert torch.equal(change(later), change(tuned))


def test_the_log_ends_on_the_runs_own_accuracy(made_up, tuned):
    log = logged(tuned)
    assert float(log[-1]["accuracy"]) == pytest.approx(evaluate(tuned, made_up[1]).figures["accuracy"], abs=1e-6)
    assert len(log) == 2 and float(log[1]["drift"]) > 0


def test_a_resumed_training_equals_an_unbroken_one_and_truth_changes_neither(made_up, tuned, tmp_path):
    half = facenamer.name(made_up[0], output=tmp_path, **{**QUICK, "trainer.max_epochs": 1})
    assert not torch.equal(change(half), change(tuned))
    resumed = facenamer.name(made_up[0], output=tmp_path, adapt_resume=tmp_path, **{"trainer.max_epochs": 2})
    assert torch.equal(change(resumed), change(tuned))
    assert [row["epoch"] for row in logged(resumed, version=1)] == ["1"]
    with pytest.raises(InputError, match="was trained with other objective"):
        facenamer.name(made_up[0], output=tmp_path, adapt="mil", adapt_resume=tmp_path)
    facenamer.name(made_up[0], output=tmp_path, adapt="none")
    assert not (tmp_path / TUNED).exists()


class Sendable(pl.Callback):
    """Checks that a process that is spawned could be handed the training."""

    def on_fit_start(self, trainer, module):
        assert pickle.dumps((module, trainer.datamodule.batches, trainer.callbacks))


@pytest.fixture
def one_thread(monkeypatch):
    """A forked process would wait for ever for its parent's threads, and could not use its GPU."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def test_two_processes_learn_what_one_does_from_both_their_batches(made_up, tmp_path, one_thread):
    forked = {"trainer": "ddp_sim", "trainer.strategy": "ddp_fork"}  # which spares each the import of Lightning
    alone = {"trainer.accumulate_grad_batches": 2, "trainer.callbacks": [Sendable()]}
    keys = {**QUICK, "adapt": "mil", "truth": made_up[1], "device": "cpu"}
    two = facenamer.name(made_up[0], output=tmp_path / "two", **keys, **forked)
    one = facenamer.name(made_up[0], output=tmp_path / "one", **keys, **alone)
    assert change(two).abs().max() > 1e-3
    torch.testing.assert_close(change(two), change(one), atol=1e-5, rtol=0)
    assert float(logged(two)[-1]["loss"]) == pytest.approx(float(logged(one)[-1]["loss"]), rel=1e-3)


def test_mistakes_get_one_line(made_up, tuned, tmp_path):
    model = shutil.copytree(tuned.folder, tmp_path / "model")

    def refusal(**keys):
        with pytest.raises(InputError) as refused:
            facenamer.name(made_up[0], output=tmp_path / "out", **keys)
        return str(refused.value)

    assert "has no video" in refusal(adapt="tracks", adapt_layers="all")
    assert "give model=null or adapt=none" in refusal(adapt="tracks", model=model)
    assert "diverged" in refusal(**QUICK, adapt_lr=1e30)
    stored = (model / TUNED).read_bytes()
    (model / TUNED).write_bytes(stored[:-4] + bytes([1, 2, 3, 4]))
    assert "not the tuned embedder that the model" in refusal(model=model)
    torch.save({"weights": {}}, model / TUNED)
    assert "not a tuned embedder" in refusal(model=model)
    (model / TUNED).unlink()
    assert f"{TUNED}: is missing" in refusal(model=model)


def test_with_nothing_to_learn_from_the_embedder_stays(made_up, tmp_path):
    run = facenamer.name(made_up[2], output=tmp_path, adapt="mil")
    assert any("leaves the embedder as it is" in notice for notice in run.notices)
    assert not (tmp_path / TUNED).exists()


@dataclass(frozen=True)
class SmallNetwork:
    def load(self, device):
        with torch.random.fork_rng([]):
            torch.manual_seed(0)
            layers = [torch.nn.AdaptiveAvgPool2d(4), torch.nn.Flatten(), torch.nn.Linear(48, 8)]
        network = torch.nn.Sequential(*layers).to(device)
        return EmbeddingNetwork(32, [(11, 15), (21, 15), (16, 20), (12, 26), (20, 26)], network)


def test_a_whole_network_is_tuned_from_video_and_describes_later_faces_and_photos(tmp_path):
    for folder, people in {"first": ("grace", "eileen"), "later": ("eileen", "grace")}.items():
        (tmp_path / folder).mkdir()
        picture = scene(0, (people[0], 80, 100), (people[1], 230, 100))
        write_video(tmp_path / folder / f"{folder}.mp4", lambda _, picture=picture: picture, seconds=1)
    (tmp_path / "later/cast/Grace").mkdir(parents=True)
    head("grace", 100).save(tmp_path / "later/cast/Grace/photo.png")
    keys = {"embedder": SmallNetwork(), "speech": "off"}
    tuning = {"adapt": "tracks", "adapt_layers": "all", "adapt_batch": 8, "trainer.max_epochs": 1}
    first = facenamer.name(tmp_path / "first", output=tmp_path / "run", **keys, **tuning)
    stored = load_file(first.folder / TUNED)["/weights/body.2.weight"]
    assert 0 < (stored - SmallNetwork().load("cpu").embed[2].weight).abs().max() < 0.01

    later = facenamer.name(tmp_path / "later", output=tmp_path / "later-run", model=first.folder, **keys)

    def left_to_right(run):
        footage = run.show.episodes[0].footage
        return torch.tensor(footage.tracks.descriptor[footage.faces.box[footage.middle_face, 0].argsort()])

    grace, eileen = left_to_right(first)
    described = [*left_to_right(later), torch.tensor(later.hints.exemplars.descriptor[-1])]
    for face, expected in zip(described, (eileen, grace, grace), strict=True):
        assert (face - expected).norm() < 0.25 * (grace - eileen).norm()


def test_facenet_starts_as_extraction_runs_it(tmp_path):
    from facenet_pytorch import InceptionResnetV1

    torch.manual_seed(0)
    stock = InceptionResnetV1(classify=True, num_classes=10)
    for layer in stock.modules():
        layer.momentum = 1.0
    chips = torch.nn.functional.interpolate(255 * torch.rand(4, 3, 10, 10), 160)
    with torch.no_grad():
        stock.train()((chips - 127.5) / 128)  # gives the batch norms their statistics
        torch.save(stock.state_dict(), weights := tmp_path / FACENET_FILES["vggface2"])
        network = load_backbone(Settings(embedder="facenet", weights=tmp_path).part("embedder")).network.eval()
        expected = load_facenet(weights, torch.device("cpu"), torch.float32).embed(chips[:2])
        torch.testing.assert_close(network(chips[:2]), expected, atol=2e-3, rtol=0)
    assert expected[0] @ expected[1] < 0.99
    assert all(weight.requires_grad for weight in network.parameters())
    with pytest.raises(InputError, match="embedder=dlib is not a torch module"):
        load_backbone(Settings(embedder="dlib").part("embedder"))
