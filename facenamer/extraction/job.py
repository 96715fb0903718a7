"""The entry points of extraction. Each imports the networks only once it knows that they are needed."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from facenamer.extraction.cache import FINISHED, Slot
from facenamer.extraction.codebooks import codebook_path, fitted_codebook, lacks_codebook, with_codebook
from facenamer.extraction.embedder_choice import choose_embedder
from facenamer.extraction.recipe import Recipe, build_part
from facenamer.footage import Footage, Source
from facenamer.settings.extraction import AnySettings, ExtractionSettings
from facenamer.support.cache_folder import checksum

Maker = Callable[[Slot, Recipe, ExtractionSettings], Footage]
log = logging.getLogger(__name__)


def check_video(path: Path, settings: ExtractionSettings) -> None:
    """Raise InputError at once for a file that is missing, empty, unreadable, too large, or beyond the decoder."""
    from facenamer.video import probe

    build_part(settings.part("decoder")).check(probe(path))


def pin_embedder(videos: Iterable[Path], settings: AnySettings, required: str | None = None) -> AnySettings:
    """Settings that give all the videos one embedder, with its weights. `required` is a saved model's."""
    videos = list(videos)
    settings = choose_embedder(videos, settings, required)
    return with_codebook(settings, fitted_codebook(videos, settings, extract)) if lacks_codebook(settings) else settings


def cached(video: Path, settings: ExtractionSettings) -> Footage | None:
    """What `extract` would give, if the cache holds all of it."""
    if lacks_codebook(settings) and not codebook_path([video], settings).exists():
        return None
    recipe = Recipe.of(pin_embedder([video], settings))
    return _load(Slot(video, recipe, settings.cache), recipe)


def extract(video: Path, settings: ExtractionSettings) -> Footage:
    """The shots and face tracks of a video. Whatever the cache holds of them is not made again."""
    settings = pin_embedder([video], settings)
    recipe = Recipe.of(settings)
    return _through_cache(Slot(video, recipe, settings.cache), recipe, settings, _extract_video)


def describe_photos(paths: Sequence[Path], settings: ExtractionSettings) -> list[Footage]:
    """For each image, a track of one face for each face in it, the largest first. Cached, as videos are."""
    settings = pin_embedder([], settings)
    recipe = Recipe.of(settings)
    slots = (Slot(path, recipe, settings.cache, kind="photo") for path in paths)
    return [_through_cache(slot, recipe, settings, _describe_photo) for slot in slots]


def _through_cache(slot: Slot, recipe: Recipe, settings: ExtractionSettings, make: Maker) -> Footage:
    if footage := _load(slot, recipe):
        return footage
    with slot.held():
        if footage := _load(slot, recipe):
            return footage
        if slot.file.exists():
            log.warning("%s: its entry in the cache is damaged, and is made again", slot.video.name)
        footage = make(slot, recipe, settings)
        slot.save(footage)
    return footage


def _load(slot: Slot, recipe: Recipe) -> Footage | None:
    """Footage of release 0.1 does not say which of FaceNet's files it was made with, but its key does."""
    footage = slot.load()
    return footage and replace(footage, source=replace(footage.source, embedder=recipe.embedder_label))


def _extract_video(slot: Slot, recipe: Recipe, settings: ExtractionSettings) -> Footage:
    from facenamer.video import probe

    info = probe(slot.video)
    decoder = build_part(settings.part("decoder"))
    decoder.check(info)

    from facenamer.extraction.assembly import assemble
    from facenamer.extraction.networks import load_networks
    from facenamer.extraction.scanning import Scanner
    from facenamer.extraction.workers import scan_video

    if (slot.tracks / FINISHED).exists():
        log.info("%s: its shots and tracks are in the cache, so only their faces are embedded", slot.video.name)
    elif any(slot.tracks.glob("*.npz")):
        log.info("%s: resuming an interrupted extraction", slot.video.name)
    source = _source(slot.video, recipe, settings, (info.width, info.height), info.frame_rate)
    scanner = Scanner(recipe, load_networks(recipe, settings.device), (info.width, info.height))
    scans, missing_s = scan_video(info, decoder, scanner, slot, settings.decode_workers)
    return scanner.networks.normalised(assemble(scans, missing_s, source, recipe.detector.sure_score))


def _describe_photo(slot: Slot, recipe: Recipe, settings: ExtractionSettings) -> Footage:
    from facenamer.extraction.networks import load_networks
    from facenamer.extraction.photos import describe_photo
    from facenamer.video.photos import read_photo

    photo = read_photo(slot.video)
    source = _source(slot.video, recipe, settings, photo.size, None)
    return describe_photo(photo, recipe, load_networks(recipe, settings.device), source)


def _source(
    path: Path, recipe: Recipe, settings: ExtractionSettings, size: tuple[int, int], frame_rate: float | None
) -> Source:
    return Source(
        checksum=f"sha256:{checksum(path, settings.cache)}",
        embedder=recipe.embedder_label,
        detector=settings.detector,
        duration_s=0.0,
        width=size[0],
        height=size[1],
        frame_rate=frame_rate,
        details={"video": path.name, "decoder": settings.decoder, "preset": settings.preset, **asdict(recipe.preset)},
    )
