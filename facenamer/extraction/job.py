"""The entry points of extraction. Each imports the networks only once it knows that they are needed."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from facenamer.extraction.cache import Slot, checksum
from facenamer.extraction.embedder_choice import pin_embedder
from facenamer.extraction.recipe import Recipe
from facenamer.footage import Footage, Source
from facenamer.settings.extraction import ExtractionSettings

if TYPE_CHECKING:
    from facenamer.video.probe import VideoInfo

log = logging.getLogger(__name__)


def check_video(path: Path, settings: ExtractionSettings) -> None:
    """Raise InputError at once for a file that is missing, empty, unreadable, too large, or beyond the decoder."""
    _readable(path, settings)


def cached(video: Path, settings: ExtractionSettings) -> Footage | None:
    """What `extract` would give, if the cache holds all of it."""
    settings = pin_embedder([video], settings)
    return _load(Slot.of(video, Recipe.of(settings).key(), settings), settings)


def extract(video: Path, settings: ExtractionSettings) -> Footage:
    """The shots and face tracks of a video, from the cache if they are there, and resumed if they are in part."""
    return _through_cache(video, pin_embedder([video], settings), _extract_video)


def describe_photos(paths: Sequence[Path], settings: ExtractionSettings) -> list[Footage]:
    """For each image, a track of one face for each face in it, the largest first. Cached, as videos are."""
    settings = pin_embedder(paths, settings)
    return [_through_cache(path, settings, _describe_photo, kind="photo") for path in paths]


def _through_cache(
    path: Path,
    settings: ExtractionSettings,
    make: Callable[[Path, ExtractionSettings, Slot], Footage],
    kind: str = "video",
) -> Footage:
    slot = Slot.of(path, Recipe.of(settings).key(kind), settings)
    if footage := _load(slot, settings):
        return footage
    with slot.held(path):
        if footage := _load(slot, settings):
            return footage
        if slot.file.exists():
            log.warning("%s: its entry in the cache is damaged, and is made again", path.name)
        footage = make(path, settings, slot)
        slot.save(footage)
    return footage


def _load(slot: Slot, settings: ExtractionSettings) -> Footage | None:
    """An older entry does not say which of FaceNet's files it was made with, but its key does."""
    embedder = Recipe.of(settings).embedder_id(settings.weights)
    footage = slot.load()
    return footage and replace(footage, source=replace(footage.source, embedder=embedder))


def _extract_video(video: Path, settings: ExtractionSettings, slot: Slot) -> Footage:
    info = _readable(video, settings)
    from facenamer.extraction.assembly import assemble
    from facenamer.extraction.models import load_models
    from facenamer.extraction.workers import scan_video

    source = _source(video, settings, info.width, info.height, info.frame_rate)
    scans, missing_s = scan_video(info, Recipe.of(settings), settings, slot)
    return assemble(scans, missing_s, source, load_models(settings).detector.sure_score)


def _describe_photo(path: Path, settings: ExtractionSettings, slot: Slot) -> Footage:
    from facenamer.extraction.photos import describe_photo
    from facenamer.video.photos import read_photo

    photo = read_photo(path)
    return describe_photo(photo, Recipe.of(settings), settings, _source(path, settings, *photo.size, None))


def _readable(video: Path, settings: ExtractionSettings) -> "VideoInfo":
    from facenamer.video.decoders import check_decoder
    from facenamer.video.probe import probe

    info = probe(video)
    check_decoder(settings.decoder, info)
    return info


def _source(path: Path, settings: ExtractionSettings, width: int, height: int, frame_rate: float | None) -> Source:
    recipe = Recipe.of(settings)
    details = {"video": path.name, "decoder": recipe.decoder, "preset": settings.preset, **asdict(recipe.preset)}
    return Source(
        f"sha256:{checksum(path, settings)}",
        recipe.embedder_id(settings.weights),
        recipe.detector,
        0.0,
        width,
        height,
        frame_rate,
        details=details,
    )
