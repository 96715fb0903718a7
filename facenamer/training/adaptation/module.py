"""The LightningModule that tunes an embedder."""

from collections.abc import Callable
from typing import Any

import pytorch_lightning as pl
import torch
from torch import Tensor, nn

from facenamer.naming.steps import Figures
from facenamer.training.adaptation.data import Batch
from facenamer.training.adaptation.networks import TunedNetwork

DRIFT_WEIGHT = 2.0
BODY_RATE = 0.01  # of the head's learning rate
WEIGHT_DECAY = 0.05  # of the head, towards leaving the embeddings as they are


class Adaptation(pl.LightningModule):
    """Minimises the objective plus the drift: one minus the cosine of each face to its untuned anchor.

    The drift keeps apart the people of whom the objective says nothing.
    """

    def __init__(
        self, network: TunedNetwork, objective: nn.Module, rate: float, score: Callable[[TunedNetwork], Figures] | None
    ) -> None:
        super().__init__()
        self.network = network
        self.objective = objective
        self.rate = rate
        self.score = score

    def configure_optimizers(self) -> torch.optim.Optimizer:
        groups: list[dict[str, Any]] = [
            {"params": self.network.head.parameters(), "weight_decay": WEIGHT_DECAY},
            {"params": self.objective.parameters()},
            {"params": self.network.body.parameters(), "lr": BODY_RATE * self.rate},
        ]
        return torch.optim.AdamW(groups, lr=self.rate, weight_decay=0.0)

    def training_step(self, batch: Batch) -> Tensor:
        descriptors = self.network(batch.faces)
        with torch.autocast(self.device.type, enabled=False):
            objective = self.objective(nn.functional.normalize(descriptors), **batch.targets)
            drift = 1 - torch.cosine_similarity(descriptors, batch.anchors).mean()
        loss = objective + DRIFT_WEIGHT * drift
        self._log({"loss": loss, "objective": objective, "drift": drift})
        return loss

    def on_train_epoch_end(self) -> None:
        if self.score:
            self._log(dict(self.score(self.network)))

    def _log(self, figures: dict[str, Tensor | float]) -> None:
        self.log_dict(figures, on_step=False, on_epoch=True, sync_dist=True, batch_size=1, logger=bool(self.loggers))
