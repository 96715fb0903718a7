"""Running a LightningModule under the user's `trainer` and `logger`."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning.loggers import Logger, WandbLogger
from pytorch_lightning.plugins.environments import LightningEnvironment

from facenamer.errors import InputError
from facenamer.settings.training import TrainingSettings
from facenamer.support.checkpoints import SafetensorsIO
from facenamer.support.device import pick_device

QUIET = {"enable_progress_bar": False, "enable_model_summary": False, "log_every_n_steps": 1}


def fit(
    module: pl.LightningModule,
    settings: TrainingSettings,
    arguments: dict[str, Any],
    *,
    logs: str,
    callbacks: list[pl.Callback],
    data: pl.LightningDataModule | None = None,
    resume: Path | None = None,
) -> None:
    """Train with a Trainer of these `arguments`. The log goes to the folder `logs` of the run, if there is a run."""
    logger = _logger(settings, logs)
    ours = {
        "accelerator": pick_device(settings.device).type,
        "logger": logger or False,
        "callbacks": [*callbacks, *(arguments.get("callbacks") or [])],
        "plugins": [LightningEnvironment(), SafetensorsIO()],  # we start our own processes, inside a SLURM job too
        "enable_checkpointing": False,
        "default_root_dir": settings.output,
    }
    with _quietly():
        try:
            trainer = replace(settings.part("trainer"), arguments={}).build(**{**QUIET, **arguments, **ours})
        except (MisconfigurationException, TypeError, ValueError) as error:
            raise InputError(f"trainer: {error}") from error
        if logger:
            logger.log_hyperparams(settings.as_json())
        try:
            trainer.fit(module, datamodule=data, ckpt_path=resume)
        except SystemExit as stop:
            # Lightning turns Ctrl-C into an exit, which would hide it from our callers.
            raise (KeyboardInterrupt() if trainer.interrupted and stop.code == 1 else stop) from None
        finally:
            if isinstance(logger, WandbLogger):  # or a sweep's next job would write into the same run
                logger.experiment.finish()


def _logger(settings: TrainingSettings, logs: str) -> Logger | None:
    if settings.output is None or settings.logger == "none":
        return None
    part = settings.part("logger")
    place = {"save_dir": str(settings.output), "name": logs}
    if settings.logger == "wandb":  # its name is a title
        place["name"] = f"{settings.output.parent.name}/{settings.output.name}/{logs}"
    defaults = {key: value for key, value in place.items() if part.is_built_in and key not in part.arguments}
    try:
        return part.build(**defaults)
    except ModuleNotFoundError as error:
        raise InputError(f"{part}: needs a package that is not installed ({str(error).splitlines()[0]})") from error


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
