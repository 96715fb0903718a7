"""Lightning's checkpoints as safetensors, each with a note of what it was trained on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
from pytorch_lightning.plugins.io import CheckpointIO

from facenamer.errors import InputError
from facenamer.support.tensor_files import read_tensors, write_tensors

CHECKPOINT_VERSION = 2
WHAT = "a checkpoint of this release"


class SafetensorsIO(CheckpointIO):
    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        write_tensors(Path(path), CHECKPOINT_VERSION, checkpoint)

    def load_checkpoint(self, path: Any, map_location: Any = None, weights_only: bool | None = None) -> dict[str, Any]:
        return read_tensors(Path(path), CHECKPOINT_VERSION, WHAT)

    def remove_checkpoint(self, path: Any) -> None:
        Path(path).unlink(missing_ok=True)


@dataclass(eq=False)
class Checkpoints(pl.Callback):
    """Saves each epoch over the one before."""

    file: str  # within a run's folder
    output: Path | None  # the run's folder; without one, nothing is saved
    identity: dict[str, str]  # what a training must share with a checkpoint to go on from it

    def on_train_epoch_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        if self.output:
            trainer.save_checkpoint(self.output / self.file, weights_only=False)

    def on_save_checkpoint(self, trainer: pl.Trainer, module: pl.LightningModule, checkpoint: dict[str, Any]) -> None:
        checkpoint["facenamer"] = self.identity

    def checked(self, path: Path, key: str) -> Path:
        """The checkpoint that the user's `key` names, itself or by its run's folder."""
        path = path / self.file if path.is_dir() else path
        if not path.is_file():
            raise InputError(f"{path}: no such checkpoint ({key}=)")
        stored = read_tensors(path, CHECKPOINT_VERSION, WHAT).get("facenamer", {})
        for name, value in self.identity.items():
            if stored.get(name) != value:
                cause = f"other {name} ({stored.get(name)}, not {value})"
                raise InputError(f"{path}: was trained with {cause}; leave out {key}= to start again")
        return path
