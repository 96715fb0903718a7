"""Settings of the stage that turns video into tracks."""

from pathlib import Path
from typing import Literal

from facenamer.settings.base import BaseSettings


class ExtractionSettings(BaseSettings):
    cache: Path | None = None
    decoder: Literal["pyav", "decord"] = "pyav"
    detector: Literal["mtcnn", "yunet"] = "mtcnn"
    embedder: Literal["auto", "facenet", "dlib", "dinov2", "onnx"] = "auto"
    weights: Path | None = None
    preset: Literal["fast", "balanced", "thorough"] = "balanced"
