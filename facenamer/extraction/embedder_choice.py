"""Which embedder `auto` stands for."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from facenamer.errors import InputError
from facenamer.extraction.cache import Slot
from facenamer.extraction.codebooks import cached_codebooks, lacks_codebook, with_codebook
from facenamer.extraction.recipe import Recipe
from facenamer.faces.embedders import BOX_FACENET
from facenamer.faces.weights import MissingWeightsError
from facenamer.footage import comparable
from facenamer.settings.extraction import AnySettings, ExtractionSettings

BY_STRENGTH = ("facenet", "dlib", "dinov2")
log = logging.getLogger(__name__)


def choose_embedder(videos: Iterable[Path], settings: AnySettings, required: str | None = None) -> AnySettings:
    """Settings that name one embedder for all the videos.

    `auto` becomes the one that a saved model `required`, else that of `onnx_model`, else the one that most of the
    videos are already extracted with, else the strongest whose weights can be had.
    """
    if required is not None:
        return _as_required(settings, required)
    if settings.embedder != "auto":
        return settings
    if settings.onnx_model is not None:
        return _announced(settings.changed(embedder="onnx"), "since onnx_model is given")
    videos = list(videos)
    networks = (candidate for candidate in _built_in(settings) if candidate.embedder != "sift")  # which is far weaker
    most_cached = max(networks, key=lambda candidate: _count_cached(videos, candidate))
    if _count_cached(videos, most_cached):
        return _as_cached(most_cached)
    return _strongest(settings)


def keeping_cached_facenet(videos: list[Path], settings: AnySettings) -> AnySettings:
    """A show whose every video an earlier release described with FaceNet is not extracted again."""
    if settings.embedder != "facenet" or _count_cached(videos, settings):
        return settings
    aligned = _aligned(settings)
    return _as_cached(aligned) if _count_cached(videos, aligned) == len(videos) else settings


def as_labelled(settings: AnySettings, label: str) -> AnySettings:
    """`embedder=facenet` with its faces cut as they were for descriptors with this label."""
    is_aligned = label.partition(":")[0] == "facenet" and not label.startswith(BOX_FACENET)
    return _aligned(settings) if is_aligned and settings.embedder == "facenet" else settings


def _aligned(settings: AnySettings) -> AnySettings:
    arguments = {key: value for key, value in settings if key.startswith("embedder.")}
    return settings.changed(embedder="facenet_aligned", **arguments)


def _as_cached(settings: AnySettings) -> AnySettings:
    if settings.embedder == "facenet_aligned":
        return _announced(settings, "as in the cache; for the stronger embedder=facenet, run `facenamer cache clear`")
    hint = "" if settings.embedder == BY_STRENGTH[0] else f"; embedder={BY_STRENGTH[0]} is stronger"
    return _announced(settings, f"as in the cache{hint}")


def _as_required(settings: AnySettings, required: str) -> AnySettings:
    """A model's label only picks among the built-in embedders: nothing that it names is imported."""
    is_auto = settings.embedder == "auto"
    if required.startswith("fisher:") and (is_auto or lacks_codebook(settings)):
        return _with_required_codebook(settings, required)
    for candidate in _built_in(settings) if is_auto else [as_labelled(settings, required)]:
        given = candidate.embedder if lacks_codebook(candidate) else Recipe.of(candidate).embedder_label
        if comparable(given, required):
            return _announced(candidate, "as the saved model was") if is_auto else candidate
    raise InputError(
        f"the saved model needs descriptors from {required}, and these settings give {'others' if is_auto else given}; "
        "pass the embedder and weights that it was made with"
    )


def _with_required_codebook(settings: AnySettings, required: str) -> AnySettings:
    for candidate in (with_codebook(settings, path) for path in cached_codebooks(settings)):
        if Recipe.of(candidate).embedder_label == required:
            return _announced(candidate, "as the saved model was")
    raise InputError(
        f"the saved model needs descriptors from {required}, whose codebook is not in this cache; "
        "pass embedder=fisher embedder.weights=CODEBOOK"
    )


def _built_in(settings: AnySettings) -> Iterator[AnySettings]:
    yield from (settings.changed(embedder=name) for name in BY_STRENGTH)
    casia = settings.changed(**{"embedder": "facenet", "embedder.pretrained": "casia-webface"})
    yield from (casia, settings.changed(embedder="facenet_aligned"), _aligned(casia))
    yield settings.changed(embedder="sift")
    if settings.onnx_model is not None:
        yield settings.changed(embedder="onnx")


def _count_cached(videos: list[Path], settings: ExtractionSettings) -> int:
    recipe = Recipe.of(settings)
    count = 0
    for video in videos:
        with suppress(InputError):  # a bad video is reported when its turn comes
            count += Slot(video, recipe, settings.cache).is_filled()
    return count


def _strongest(settings: AnySettings) -> AnySettings:
    faults: list[str] = []
    for name in BY_STRENGTH:
        candidate = settings.changed(embedder=name)
        try:
            candidate.part("embedder").build().find_weights()
        except MissingWeightsError as error:
            faults.append(str(error))
            continue
        if faults:
            log.warning("Faces are described with the weaker embedder=%s, since %s", name, "; and ".join(faults))
            return candidate
        return _announced(candidate, "the default")
    raise InputError("; and ".join(faults))


def _announced(settings: AnySettings, reason: str) -> AnySettings:
    log.info("Faces are described with embedder=%s, %s", settings.embedder, reason)
    return settings
