"""Settings of `method=mil`."""

from pathlib import Path

from pydantic import Field

from facenamer.settings.base import BaseSettings


class MilSettings(BaseSettings):
    bagging: str = Field(
        default="scene",
        description="A mention's bag: the tracks of its scene, or of each of the three shots around it.",
    )
    loss: str = Field(default="nsk", description="The multiple-instance learner.")
    mil_c: float = Field(default=3.0, gt=0, le=1e6, description="C of the multiple-instance learner.")
    mil_threshold: float = Field(
        default=1.0,
        allow_inf_nan=False,
        description="Tracks that score this many standard deviations above their bags' mean train a character's SVM.",
    )
    mil_svm_c: float = Field(default=10.0, gt=0, le=1e6, description="C of the SVMs that label every track.")
    mil_top_k: int = Field(default=5, ge=1, description="With loss=sisl: the positive tracks of each positive bag.")
    mil_rounds: int = Field(default=50, ge=1, description="The most rounds of an iterative loss.")
    mil_prior: bool = Field(
        default=True,
        description="Weigh each name by its positive bags; false gives the highest SVM score, as the paper does.",
    )
    mil_unknown_below: float | None = Field(
        default=0.0,
        allow_inf_nan=False,
        description="A track that every SVM scores below this is unknown; null names every track, as the paper does.",
    )
    mil_tune_on: str | None = Field(
        default=None, description="An episode, or `first`, whose names in truth= choose mil_c and mil_threshold."
    )
    mil_resume: Path | None = Field(
        default=None, description="A checkpoint, or a run's folder, to go on training from."
    )
