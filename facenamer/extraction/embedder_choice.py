"""Which embedder `auto` stands for."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from facenamer.errors import InputError
from facenamer.extraction.cache import embedders_used
from facenamer.extraction.recipe import Recipe
from facenamer.faces.weights import HOW_TO_GET, find_weights
from facenamer.footage import comparable
from facenamer.settings.extraction import ExtractionSettings

BY_PREFERENCE = ("facenet", "dlib", "dinov2")
AnySettings = TypeVar("AnySettings", bound=ExtractionSettings)
log = logging.getLogger(__name__)


def pin_embedder(videos: Iterable[Path], settings: AnySettings, required: str | None = None) -> AnySettings:
    """Settings that name one embedder for all the videos.

    `auto` becomes the one that a saved model `required`, else that of `onnx_model`, else the one that most of the
    videos are already extracted with, else the first whose weights can be had.
    """
    name = settings.embedder
    if required is not None and required.partition(":")[0] not in (*BY_PREFERENCE, "onnx"):
        raise InputError(f"the saved model was made from other descriptors ({required}), so it cannot name a video")
    if name == "auto":
        chosen, reason = (
            (required.partition(":")[0], "as the saved model was") if required else _choose(videos, settings)
        )
        log.info("Faces are described with embedder=%s, %s", chosen, reason)
        settings = settings.model_copy(update={"embedder": chosen})
    if required is not None and not comparable(given := Recipe.of(settings).embedder_id(settings.weights), required):
        raise InputError(f"the saved model needs descriptors from {required}, and these settings give {given}")
    return settings


def _choose(videos: Iterable[Path], settings: ExtractionSettings) -> tuple[str, str]:
    if settings.onnx_model is not None:
        return "onnx", "since onnx_model is given"
    used = [name for video in videos for name in embedders_used(video, settings)]
    if used.count(most_used := max(BY_PREFERENCE, key=used.count)):
        return most_used, "as in the cache"
    for name in BY_PREFERENCE:
        if find_weights(name, settings.weights):
            return name, "the first whose weights can be had"
    raise InputError(
        "no embedder's weights can be had here: " + "; or ".join(HOW_TO_GET[name] for name in BY_PREFERENCE)
    )
