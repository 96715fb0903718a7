"""What every group of settings shares."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class BaseSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, protected_namespaces=(), defer_build=True)

    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    seed: int = 0
