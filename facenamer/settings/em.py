"""Settings of `method=em` and `method=exemplar`."""

from typing import Literal

from facenamer.settings.base import BaseSettings


class EmSettings(BaseSettings):
    likelihood: Literal["joint", "pictured_named", "naive_bayes"] = "naive_bayes"
