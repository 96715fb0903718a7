"""The detector and embedder on their device, loaded once for all the videos of a run."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import torch

from facenamer.extraction.recipe import Recipe, onnx_file
from facenamer.faces.boxes import Detector
from facenamer.faces.embedders import Embedder, load_embedder
from facenamer.faces.mtcnn import Mtcnn
from facenamer.faces.runtime import Batcher, keep_freed_memory
from facenamer.faces.weights import require_weights
from facenamer.faces.yunet import Yunet
from facenamer.settings.extraction import ExtractionSettings
from facenamer.support.device import pick_device


@dataclass(frozen=True)
class Models:
    device: torch.device
    detector: Detector
    embedder: Embedder
    chips: Batcher
    patches: Batcher


def load_models(settings: ExtractionSettings) -> Models:
    device = pick_device(settings.device)
    if device.type == "cuda":
        device = torch.device("cuda", torch.cuda.current_device())  # a new thread would start on the first GPU
    name = settings.embedder
    weights = onnx_file(settings) if name == "onnx" else require_weights(name, settings.weights)
    yunet = require_weights("yunet", settings.weights) if settings.detector == "yunet" else None
    return _load(device, yunet, name, weights, tuple(Recipe.of(settings).own_weights.values()))


@lru_cache(maxsize=1)
def _load(device: torch.device, yunet: Path | None, embedder: str, weights: Path, checksums: tuple[str, ...]) -> Models:
    """The checksums only make sure that a file that was replaced is loaded again."""
    keep_freed_memory()
    detector = Yunet(yunet, device) if yunet else Mtcnn(device)
    models = Models(
        device, detector, load_embedder(embedder, weights, device), Batcher(device, 8, 256), Batcher(device, 32, 2048)
    )
    if device.type == "cuda":
        torch.cuda.synchronize(device)  # the workers read the weights from streams of their own
    return models
