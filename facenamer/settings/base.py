"""What every group of settings shares."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class BaseSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, protected_namespaces=(), defer_build=True)

    device: Literal["auto", "cpu", "cuda", "mps"] = Field(default="auto", description="Where the tensors go.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="For the methods that draw at random.")
