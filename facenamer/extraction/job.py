"""The entry points of extraction. Each imports the networks only once it knows that they are needed."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from facenamer.extraction.cache import Slot, checksum
from facenamer.extraction.embedder_choice import pin_embedder
from facenamer.extraction.recipe import Recipe
from facenamer.footage import Footage, Source
from facenamer.settings.extraction import ExtractionSettings

log = logging.getLogger(__name__)


def check_video(path: Path, settings: ExtractionSettings) -> None:
    """Raise InputError at once for a file that is missing, empty, unreadable, too large, or beyond the decoder."""
    from facenamer.video.decoders import check_decoder
    from facenamer.video.probe import probe

    check_decoder(settings.decoder, probe(path))


def cached(video: Path, settings: ExtractionSettings) -> Footage | None:
    """What `extract` would give, if the cache holds all of it."""
    settings = pin_embedder([video], settings)
    return Slot.of(video, Recipe.of(settings).key, settings).load()


def extract(video: Path, settings: ExtractionSettings) -> Footage:
    """The shots and face tracks of a video, from the cache if they are there, and resumed if they are in part."""
    settings = pin_embedder([video], settings)
    recipe = Recipe.of(settings)
    slot = Slot.of(video, recipe.key, settings)
    if footage := slot.load():
        return footage
    check_video(video, settings)
    with slot.held(video):
        if footage := slot.load():
            return footage
        if slot.file.exists():
            log.warning("%s: its entry in the cache is damaged, and is made again", video.name)
        from facenamer.extraction.assembly import assemble
        from facenamer.extraction.models import load_models
        from facenamer.extraction.workers import scan_video
        from facenamer.video.probe import probe

        info = probe(video)
        source = _source(video, recipe, settings, info.width, info.height, info.frame_rate)
        scans, missing_s = scan_video(info, recipe, settings, slot)
        footage = assemble(scans, missing_s, source, load_models(settings).detector.sure_score)
        slot.save(footage)
    return footage


def describe_photos(paths: Sequence[Path], settings: ExtractionSettings) -> list[Footage]:
    """For each image, a track of one face for each face in it, the largest first."""
    from facenamer.extraction.photos import describe_photo, read_photo

    settings = pin_embedder([], settings)
    recipe, described = Recipe.of(settings), []
    for path in paths:
        photo = read_photo(path)
        described.append(describe_photo(photo, recipe, settings, _source(path, recipe, settings, *photo.size, None)))
    return described


def _source(
    path: Path, recipe: Recipe, settings: ExtractionSettings, width: int, height: int, frame_rate: float | None
) -> Source:
    details = {"video": path.name, "decoder": recipe.decoder, "preset": settings.preset, **asdict(recipe.preset)}
    return Source(
        f"sha256:{checksum(path, settings)}",
        recipe.embedder_id,
        recipe.detector,
        0.0,
        width,
        height,
        frame_rate,
        details=details,
    )
