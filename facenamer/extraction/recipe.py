"""Everything that shapes an extraction's result, and so its key in the cache."""

import hashlib
import json
import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from facenamer.errors import InputError
from facenamer.extraction.cache import checksum
from facenamer.faces.weights import HOW_TO_GET, facenet_id, weights_in
from facenamer.settings.extraction import ExtractionSettings

EXTRACTION_VERSION = 1  # rises with every change that gives other tracks or descriptors


@dataclass(frozen=True)
class Preset:
    per_second: float  # frames looked at
    search_s: float  # between searches of the whole frame
    glance_s: float  # between searches for faces of twice the least size and more
    min_face: float  # as a share of the height of a 16:9 picture of the same area
    samples: float  # a track of n faces has this many times the root of n embedded
    most_pixels: int  # a larger picture is scaled down
    rough_decoding: bool = False

    def working_size(self, width: int, height: int) -> tuple[int, int]:
        divisor = math.ceil(math.sqrt(width * height / self.most_pixels))
        return max(1, width // divisor), max(1, height // divisor)

    def min_face_px(self, width: int, height: int) -> float:
        """Never under 16 pixels, where nothing tells one face from another."""
        return max(16.0, self.min_face * math.sqrt(width * height * 9 / 16))


PRESETS = {
    "fast": Preset(6, 4.0, 1.33, 0.09, 0.7, 2048 * 1088, rough_decoding=True),
    "balanced": Preset(8, 3.0, 1.0, 0.06, 1.0, 2048 * 1088),
    "thorough": Preset(12, 1.0, 0.33, 0.035, 1.5, 4096 * 2176),
}


@dataclass(frozen=True)
class Recipe:
    decoder: str
    detector: str
    embedder: str
    preset: Preset
    own_weights: dict[str, str]  # checksums of the model files that the user supplied

    @staticmethod
    def of(settings: ExtractionSettings) -> "Recipe":
        """For settings whose embedder is not `auto`."""
        preset = PRESETS[settings.preset]
        files = {model: weights_in(settings.weights, model) for model in (settings.detector, settings.embedder)}
        if settings.embedder == "onnx":
            files["onnx"] = onnx_file(settings)
        return Recipe(
            settings.decoder,
            settings.detector,
            settings.embedder,
            replace(preset, min_face=settings.min_face or preset.min_face),
            {model: checksum(_main_file(path), settings) for model, path in files.items() if path},
        )

    def embedder_id(self, weights: Path | None) -> str:
        """Equal only where descriptors can be compared."""
        if self.embedder == "facenet":
            return facenet_id(weights_in(weights, "facenet"), self.own_weights.get("facenet", ""))
        return f"onnx:{self.own_weights['onnx'][:12]}" if self.embedder == "onnx" else self.embedder

    def key(self, kind: str = "video") -> str:
        """`kind` is how the file is read: FFmpeg would take a photo for a video of one frame."""
        facts = json.dumps([EXTRACTION_VERSION, kind, asdict(self)], sort_keys=True)
        return f"{self.embedder}-{hashlib.sha256(facts.encode()).hexdigest()[:12]}"


def onnx_file(settings: ExtractionSettings) -> Path:
    if settings.onnx_model is None:
        raise InputError(f"embedder=onnx: {HOW_TO_GET['onnx']}")
    return settings.onnx_model


def _main_file(weights: Path) -> Path:
    return weights / "model.safetensors" if weights.is_dir() else weights
