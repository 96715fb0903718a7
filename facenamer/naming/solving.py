"""Solvers under Lightning's Trainer, for its loggers, limits, callbacks and checkpoints. An epoch is one step."""

from collections.abc import Iterator
from pathlib import Path

import pytorch_lightning as pl

from facenamer.naming.steps import Step, scorer, solver_arguments
from facenamer.settings.training import TrainingSettings
from facenamer.support.lightning import fit

LOGS = "logs"


class Solving(pl.LightningModule):
    """Each step is solved exactly over the whole show, so there is no optimiser and one batch."""

    def __init__(self, steps: Iterator[Step]) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.steps = steps

    def configure_optimizers(self) -> None:
        return None

    def train_dataloader(self) -> range:
        return range(1)

    def training_step(self, batch: int) -> None:
        step = next(self.steps, None)
        if step is None:
            self.trainer.should_stop = True
            return
        score = scorer()
        is_watched = self.logger is not None or self.trainer.early_stopping_callbacks
        scores = score(step.naming()) if score and is_watched else {}
        self.log_dict({**step.figures, **scores}, logger=self.logger is not None, batch_size=1)


def solve(
    module: Solving, settings: TrainingSettings, most_steps: int, *callbacks: pl.Callback, resume: Path | None = None
) -> None:
    """`trainer.max_epochs` and `trainer.max_steps` overrule `most_steps`."""
    given = settings.part("trainer").built_arguments()
    arguments = {key: given[key] for key in solver_arguments(settings)}
    limits = [arguments.pop(key, None) for key in ("max_epochs", "max_steps")]
    arguments |= {"max_epochs": min(set(limits) - {None, -1}, default=most_steps), "devices": 1}
    fit(module, settings, arguments, logs=LOGS, callbacks=list(callbacks), resume=resume)
