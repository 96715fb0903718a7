"""All characters' multiple-instance problems in one LightningModule. An epoch is one round of the loss."""

import hashlib
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.loggers import CSVLogger, Logger, TensorBoardLogger
from pytorch_lightning.plugins.environments import LightningEnvironment

from facenamer.errors import InputError
from facenamer.naming.mil.bags import Bags
from facenamer.naming.mil.losses import LinearMil, Loss
from facenamer.settings.mil import MilSettings
from facenamer.support.files import atomic

CHECKPOINT = "checkpoints/mil.ckpt"
CHECKPOINT_VERSION = 1
LOGS = "logs"


class MilTraining(pl.LightningModule):
    """The loss solves its own rounds, so there is no optimiser, and the one batch is every bag."""

    def __init__(self, learner: Loss, bags: Bags, labels: torch.Tensor, checkpoint: Path | None = None) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.learner = learner
        self.bags = bags
        self.labels = labels
        self.checkpoint = checkpoint

    def configure_optimizers(self) -> None:
        return None

    def train_dataloader(self) -> range:
        return range(1)

    def on_train_start(self) -> None:
        self.rounds = self.learner.rounds(self.bags.to(self.device), self.labels.to(self.device))

    def training_step(self, batch: int) -> None:
        objective = next(self.rounds, None)
        if objective is None:
            self.trainer.should_stop = True
            return
        figures = {"objective": objective.detach().sum()}
        if isinstance(self.learner, LinearMil):
            figures["unsettled"] = (~self.learner.settled).sum().float()
            self.trainer.should_stop = bool(self.learner.settled.all())
        self.log_dict(figures, logger=self.logger is not None, batch_size=1)

    def on_train_epoch_end(self) -> None:
        if self.checkpoint:
            with atomic(self.checkpoint) as scratch:
                self.trainer.save_checkpoint(scratch, weights_only=False)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["facenamer"] = self.identity()

    def identity(self) -> dict[str, Any]:
        """What a checkpoint must have been trained on. Features are left out: rounding differs between machines."""
        digest = hashlib.sha256()
        for table in (self.bags.member, self.bags.filled, self.labels):
            digest.update(table.cpu().numpy().tobytes())
        return {"version": CHECKPOINT_VERSION, "bags": digest.hexdigest(), "learner": repr(self.learner)}


def train(learner: Loss, bags: Bags, labels: torch.Tensor, settings: MilSettings, output: Path | None) -> None:
    """Train on the bags' device, with a checkpoint and a log in `output` if there is one."""
    device = bags.features.device
    module = MilTraining(learner, bags, labels, output and output / CHECKPOINT)
    resume = settings.mil_resume and _checked_checkpoint(settings.mil_resume, module)
    with _quietly():
        trainer = pl.Trainer(
            accelerator=device.type,
            devices=1,
            plugins=[LightningEnvironment()],  # one process, inside a SLURM job too
            max_epochs=settings.mil_rounds,
            logger=_logger(settings, output),
            log_every_n_steps=1,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        try:
            trainer.fit(module, ckpt_path=resume, weights_only=True)
        except SystemExit as stop:
            # Lightning turns Ctrl-C into an exit, which would hide it from our callers.
            raise (KeyboardInterrupt() if trainer.interrupted and stop.code == 1 else stop) from None
    module.to(device)


def _checked_checkpoint(path: Path, module: MilTraining) -> Path:
    path = path / CHECKPOINT if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"{path}: no such checkpoint (mil_resume=)")
    try:
        stored = dict(torch.load(path, map_location="cpu", weights_only=True)["facenamer"])
    except Exception as error:  # torch.load raises nearly anything on a foreign file
        raise InputError(f"{path}: not a checkpoint of method=mil") from error
    for key, value in module.identity().items():
        if stored.get(key) != value:
            cause = "other mentions, tracks or labels" if key == "bags" else f"{key} {stored.get(key)}, not {value}"
            raise InputError(f"{path}: was trained with {cause}; leave out mil_resume= to start again")
    return path


def _logger(settings: MilSettings, output: Path | None) -> Logger | bool:
    if output is None or settings.mil_logger == "none":
        return False
    try:
        return {"csv": CSVLogger, "tensorboard": TensorBoardLogger}[settings.mil_logger](output, name=LOGS)
    except ModuleNotFoundError as error:
        raise InputError("mil_logger=tensorboard: needs `pip install tensorboard`") from error


@contextmanager
def _quietly() -> Iterator[None]:
    """Lightning's banners and tips are for those who write the training loop."""
    loggers = {log: log.level for log in map(logging.getLogger, ("pytorch_lightning", "lightning_fabric"))}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        try:
            for log in loggers:
                log.setLevel(logging.ERROR)
            yield
        finally:
            for log, level in loggers.items():
                log.setLevel(level)
