"""Settings of the stage that turns video into tracks."""

from pathlib import Path
from typing import Literal, TypeVar

from pydantic import Field

from facenamer.settings.base import CacheSettings


class ExtractionSettings(CacheSettings):
    decoder: str = Field(default="pyav", description="Library that decodes the video.")
    detector: str = Field(default="mtcnn", description="Network that finds faces.")
    embedder: str = Field(
        default="auto",
        description="Network that describes faces; auto is the strongest whose weights can be had.",
    )
    weights: Path | None = Field(
        default=None, description="Folder that is searched for model weights before any download."
    )
    onnx_model: Path | None = Field(default=None, description="The ArcFace-style ONNX file of embedder=onnx.")
    preset: Literal["fast", "balanced", "thorough"] = Field(
        default="balanced", description="Speed against faces found."
    )
    min_face: float | None = Field(
        default=None,
        ge=0.01,
        le=0.5,
        description="Smallest face to search for, as a share of the picture's height; else the preset's.",
    )
    decode_workers: int | None = Field(
        default=None,
        ge=1,
        le=64,
        description="Segments of one video that are extracted side by side; else one a core, up to 4 (32 on CUDA).",
    )
    hardware_decoding: bool = Field(default=True, description="With device=cuda, decode on the GPU where it can.")


AnySettings = TypeVar("AnySettings", bound=ExtractionSettings)
