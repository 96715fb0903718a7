"""The step of a job that describes its faces with a tuned embedder: a saved model's, or one that it trains."""

import uuid
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from facenamer.episode import Hints, Show
from facenamer.naming import name_show
from facenamer.naming.grouping.looks import all_descriptors
from facenamer.naming.steps import Figures
from facenamer.pipeline.step_scorer import StepScorer
from facenamer.run.folders import STATE
from facenamer.settings import Settings
from facenamer.support.device import pick_device
from facenamer.support.files import SCRATCH_DIGITS
from facenamer.support.threads import one_thread
from facenamer.training.adaptation.describing import describe_cast_photos, describe_show
from facenamer.training.adaptation.faces import TrackFaces, cut_faces, require_videos, stored_faces
from facenamer.training.adaptation.networks import TunedNetwork, load_backbone
from facenamer.training.adaptation.stored import TunedEmbedder


@dataclass(frozen=True)
class Described:
    show: Show
    hints: Hints
    embedder: TunedEmbedder | None = None


def with_tuned_embedder(show: Show, hints: Hints, settings: Settings, saved: TunedEmbedder | None) -> Described:
    if saved:
        return _with_saved(show, hints, settings, saved)
    needs_the_cores = settings.adapt_layers == "all" and pick_device(settings.device).type == "cpu"
    with nullcontext() if needs_the_cores else one_thread():
        return _with_trained(show, hints, settings)


def _with_saved(show: Show, hints: Hints, settings: Settings, saved: TunedEmbedder) -> Described:
    network = saved.network(settings)
    with _scratch(settings) as scratch:
        backbone = network.backbone if show.track_count else None
        chips = cut_faces(show, backbone, Path(scratch, "faces.npy")) if backbone else None
        return _described(show, hints, settings, saved, network, chips)


def _with_trained(show: Show, hints: Hints, settings: Settings) -> Described:
    from facenamer.training.adaptation.tuning import find_task, tune  # Lightning takes seconds to import

    backbone = None
    if settings.adapt_layers == "all":
        require_videos(show)
        backbone = load_backbone(settings.part("embedder"))
    task = find_task(show, settings, hints)
    if task is None:
        return Described(show, hints)
    with _scratch(settings) as scratch:
        file = Path(scratch, "faces.npy")
        chips = cut_faces(show, backbone, file) if backbone else None
        network = TunedNetwork(all_descriptors(show).shape[1], backbone)
        score = _EpochScorer(settings.truth, show, hints, settings, chips, task.kept) if settings.truth else None
        tune(network, task, show, chips or stored_faces(show, file), settings, score)
        network = network.damped(task.kept)
        weights = {name: tensor.cpu().clone() for name, tensor in network.state_dict().items()}
        tuned = TunedEmbedder(show.episodes[0].footage.source.embedder, weights)
        return _described(show, hints, settings, tuned, network, chips)


def _described(
    show: Show, hints: Hints, settings: Settings, tuned: TunedEmbedder, network: TunedNetwork, chips: TrackFaces | None
) -> Described:
    network.to(pick_device(settings.device))
    return Described(
        describe_show(show, network, chips, tuned.label), describe_cast_photos(hints, network, settings), tuned
    )


def _scratch(settings: Settings) -> TemporaryDirectory[str]:
    """In the run's folder, since a season's chips are too large for a temporary folder that lies in memory."""
    name = f".partial-{uuid.uuid4().hex[:SCRATCH_DIGITS]}"
    return TemporaryDirectory(prefix=name, dir=settings.output and settings.output / STATE)


@dataclass(frozen=True)
class _EpochScorer:
    """How well the show would be named if the training stopped now."""

    truth: Path
    show: Show
    hints: Hints
    settings: Settings
    chips: TrackFaces | None
    kept: float

    def __call__(self, network: TunedNetwork) -> Figures:
        network = network.damped(self.kept)
        show = describe_show(self.show, network, self.chips, "")
        hints = describe_cast_photos(self.hints, network, self.settings)
        in_memory = self.settings.in_memory()
        return StepScorer(self.truth, show, in_memory, hints).of_whole(name_show(show, in_memory, hints))
