"""Settings of experiments, of tuning the embedder, and of every method that is trained in steps."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from facenamer.settings.base import BaseSettings


class Published(BaseModel):
    """A paper's figures, which its experiment's file states."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    source: str
    figure: str  # ours that is nearest to the paper's measure
    rows: dict[str, dict[str, float | list[float]]]  # by `key=value key=value`, then by show; a list is by episode


class TrainingSettings(BaseSettings):
    output: Path | None = Field(default=None, description="The run's folder; by default one of its own for each input.")
    adapt: Literal["none", "tracks", "mil"] = Field(
        default="none", description="Tune the embedder on the show: by its tracks, or by `loss` on the subtitles' bags."
    )
    adapt_layers: Literal["head", "all"] = Field(
        default="head", description="What is tuned: a linear head on stored embeddings, or the whole network too."
    )
    adapt_lr: float = Field(
        default=1e-3, gt=0, allow_inf_nan=False, description="The head's learning rate; the network's is a hundredth."
    )
    adapt_batch: int | None = Field(
        default=None, ge=8, description="Faces in a batch on each device; else 256, or 64 for all layers on a CPU."
    )
    adapt_resume: Path | None = Field(
        default=None, description="A checkpoint, or a run's folder, to go on tuning from."
    )
    trainer: str = Field(
        default="default", description="Lightning's Trainer. Its arguments are keys, as in `trainer.max_epochs=5`."
    )
    logger: str = Field(default="csv", description="Where the figures of each step, and the hyperparameters, go.")
    data: str | None = Field(
        default=None,
        description="A file of `conf/data` with a show's input and truth. In Python it is only a label.",
    )
    published: Published | None = Field(default=None, description="A paper's figures, for `facenamer table`.")
