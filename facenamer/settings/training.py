"""Settings of experiments, and of every method that is trained in steps."""

from pydantic import BaseModel, ConfigDict, Field

from facenamer.settings.base import BaseSettings


class Published(BaseModel):
    """A paper's figures, which its experiment's file states."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    source: str
    figure: str  # ours that is nearest to the paper's measure
    rows: dict[str, dict[str, float | list[float]]]  # by `key=value key=value`, then by show; a list is by episode


class TrainingSettings(BaseSettings):
    trainer: str = Field(
        default="default", description="Lightning's Trainer. Its arguments are keys, as in `trainer.max_epochs=5`."
    )
    logger: str = Field(default="csv", description="Where the figures of each step, and the hyperparameters, go.")
    data: str | None = Field(
        default=None,
        description="A file of `conf/data` with a show's input and truth. In Python it is only a label.",
    )
    published: Published | None = Field(default=None, description="A paper's figures, for `facenamer table`.")
