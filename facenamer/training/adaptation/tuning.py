"""The steps of `adapt=`, in order: what to learn from, the faces, and the training."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import nn

from facenamer.episode import Hints, Show
from facenamer.errors import InputError
from facenamer.faces.runtime import quick_dtype
from facenamer.naming import name_show
from facenamer.naming.grouping.looks import all_descriptors
from facenamer.naming.mil import LinearMil
from facenamer.naming.mil.namer import make_learner
from facenamer.naming.mil.problem import build_problem
from facenamer.naming.steps import Figures
from facenamer.progress import Advance, progress
from facenamer.settings.stages import NamingSettings
from facenamer.settings.training import TrainingSettings
from facenamer.support.checkpoints import Checkpoints
from facenamer.support.device import pick_device
from facenamer.support.lightning import fit
from facenamer.training.adaptation.bags import BagDraws, BagLoss
from facenamer.training.adaptation.contrast import Contrast, Pairs
from facenamer.training.adaptation.data import Batches, Draws, ShowData
from facenamer.training.adaptation.describing import embed_faces
from facenamer.training.adaptation.faces import TrackFaces
from facenamer.training.adaptation.module import Adaptation
from facenamer.training.adaptation.networks import TunedNetwork

log = logging.getLogger(__name__)

CHECKPOINT = "checkpoints/adapt.ckpt"
LOGS = "logs/adapt"
EPOCHS = 10
BATCH = 256  # faces; in a smaller one, two minor characters seldom meet
SMALL_BATCH = 64
# In full, the head draws the faces that it learnt from so close that grouping takes any odd view for a stranger.
KEPT_OF_CONTRAST = 0.4
PRECISIONS = {torch.float32: "32-true", torch.bfloat16: "bf16-mixed", torch.float16: "16-mixed"}


@dataclass(frozen=True)
class Task:
    draws: Draws
    objective: nn.Module
    anchors_on_tracks: bool  # each face is held near its track's untuned descriptor, or else near its own
    kept: float = 1.0  # the share of the head's change with which faces are described


def find_task(show: Show, settings: NamingSettings, hints: Hints) -> Task | None:
    """None, with a warning, if the show gives nothing to learn from."""
    task = show.track_count and {"tracks": _contrast, "mil": _bags}[settings.adapt](show, settings, hints)
    if not task:
        lacking = {"tracks": "no two faces are known to differ", "mil": "no name has a positive and a negative bag"}
        log.warning("adapt=%s leaves the embedder as it is, since %s", settings.adapt, lacking[settings.adapt])
    return task or None


def _contrast(show: Show, settings: NamingSettings, hints: Hints) -> Task | None:
    # Whatever method names the show afterwards, only this one knows when it is sure.
    pairs = Pairs.of(show, name_show(show, settings.changed(method="dialogue"), hints))
    return Task(pairs, Contrast(), anchors_on_tracks=True, kept=KEPT_OF_CONTRAST) if pairs.has_strangers else None


def _bags(show: Show, settings: NamingSettings, hints: Hints) -> Task | None:
    named = {row: name for row, name in hints.labels.items() if name in show.names}
    problem = build_problem(show, Hints(named), settings.part("bagging").function(), torch.device("cpu"))
    if problem is None or not problem.labels.any():
        return None
    learner = make_learner(problem, settings)
    if not isinstance(learner, LinearMil):
        raise InputError(f"adapt=mil: loss={settings.loss} is no LinearMil, so it has no gradient to give")
    learner.fit(problem.bags, problem.labels)  # the exact optimum for the embedder as it is
    return Task(BagDraws(problem), BagLoss(learner), anchors_on_tracks=False)


def tune(
    network: TunedNetwork,
    task: Task,
    show: Show,
    faces: TrackFaces,
    settings: TrainingSettings,
    score: Callable[[TunedNetwork], Figures] | None,
) -> None:
    """Train the network in place. `score` gives figures for the log after each epoch."""
    descriptors = torch.from_numpy(all_descriptors(show)).float()
    network.head.standardise_by(descriptors)
    identity = {
        "tracks": hashlib.sha256(np.column_stack([show.track_episode, show.column("start_s")]).tobytes()).hexdigest()[
            :12
        ],
        "embedder": show.episodes[0].footage.source.embedder,
        "layers": settings.adapt_layers,
        "objective": " ".join(repr(task.objective).split()),
    }
    checkpoints = Checkpoints(CHECKPOINT, settings.output, identity)
    resume = settings.adapt_resume and checkpoints.checked(settings.adapt_resume, "adapt_resume")
    module = Adaptation(network, task.objective, settings.adapt_lr, score)
    if task.anchors_on_tracks:
        anchors = network.head.standardised(descriptors)[torch.from_numpy(faces.track)]
    else:
        anchors = torch.from_numpy(embed_faces(network.to(pick_device(settings.device)), faces))
        network.cpu()
    data = ShowData(Batches(faces, anchors, task.draws, _batch_size(settings), settings.seed))
    arguments = _trainer_arguments(settings)
    with progress("Tuning the embedder", max(arguments["max_epochs"] or 0, 0), "epoch") as advance:
        callbacks = [_EpochEnd(advance), checkpoints]  # in this order, so that a good checkpoint is never spoilt
        try:
            fit(module, settings, arguments, logs=LOGS, callbacks=callbacks, data=data, resume=resume)
        except torch.OutOfMemoryError as error:
            raise InputError(f"adapt_batch={data.batches.size}: too large for the device's memory") from error


def _batch_size(settings: TrainingSettings) -> int:
    is_slow = settings.adapt_layers == "all" and pick_device(settings.device).type == "cpu"
    return settings.adapt_batch or (SMALL_BATCH if is_slow else BATCH)


def _trainer_arguments(settings: TrainingSettings) -> dict[str, Any]:
    dtype = quick_dtype(pick_device(settings.device)) if settings.adapt_layers == "all" else torch.float32
    defaults = {"max_epochs": EPOCHS, "devices": 1, "precision": PRECISIONS[dtype], "gradient_clip_val": 1.0}
    arguments = {**defaults, **settings.part("trainer").built_arguments(), "reload_dataloaders_every_n_epochs": 1}
    if arguments.get("num_nodes", 1) != 1:
        raise InputError("trainer.num_nodes: a training uses the devices of one machine")
    # Plain `ddp` would start the whole command again in every process, and each would write the run.
    if arguments.get("strategy", "auto") == "ddp" or (arguments["devices"] != 1 and "strategy" not in arguments):
        arguments["strategy"] = "ddp_spawn"
    return arguments


class _EpochEnd(pl.Callback):
    """Stops a training that has diverged, and moves the progress bar."""

    def __init__(self, advance: Advance | None = None) -> None:
        self.advance = advance

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """The bar stays in the process that drew it."""
        return _EpochEnd, ()

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        if not all(weight.isfinite().all() for weight in module.parameters()):
            raise InputError("the training diverged; give a lower adapt_lr")
        if self.advance:
            self.advance(1)
