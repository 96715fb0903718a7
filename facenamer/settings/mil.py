"""Settings of `method=mil`."""

from typing import Literal

from facenamer.settings.base import BaseSettings


class MilSettings(BaseSettings):
    bagging: Literal["scene", "shot"] = "scene"
    loss: Literal["nsk", "smil", "stmil", "misvm", "sisl", "one_vs_all"] = "nsk"
