"""The codebook of embedder=fisher: fitted on a show before its faces are described, and kept in the cache."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from facenamer.errors import InputError
from facenamer.extraction.recipe import Recipe
from facenamer.faces.embedders import Fisher, GreyChips
from facenamer.footage import Footage
from facenamer.settings.extraction import AnySettings, ExtractionSettings
from facenamer.support.cache_folder import cache_folder, checksum
from facenamer.support.rows import evenly

FITTED_VIDEOS = 3  # spread over the show; each is decoded once more
MOST_GAUSSIANS = 1024
Extractor = Callable[[Path, ExtractionSettings], Footage]
log = logging.getLogger(__name__)


def lacks_codebook(settings: ExtractionSettings) -> bool:
    return settings.embedder == Fisher.name and settings.part("embedder").build().weights is None


def with_codebook(settings: AnySettings, path: Path) -> AnySettings:
    return settings.changed(**{"embedder": Fisher.name, "embedder.weights": str(path)})


def cached_codebooks(settings: ExtractionSettings) -> list[Path]:
    return sorted(cache_folder(settings.cache).glob("codebooks/*.npz"))


def codebook_path(videos: Sequence[Path], settings: ExtractionSettings) -> Path:
    """Where the codebook of these videos is, once it has been fitted."""
    tracks_key = Recipe.of(settings.changed(embedder=GreyChips)).tracks_key()
    facts = [tracks_key, _gaussians(settings), *(checksum(video, settings.cache) for video in _fitted_on(videos))]
    return cache_folder(settings.cache) / "codebooks" / f"{hashlib.sha256(repr(facts).encode()).hexdigest()[:12]}.npz"


def fitted_codebook(videos: Sequence[Path], settings: ExtractionSettings, extract: Extractor) -> Path:
    if not videos:
        raise InputError("embedder=fisher is fitted on a show's videos; without one, pass embedder.weights=CODEBOOK")
    path = codebook_path(videos, settings)
    if path.exists():
        return path
    from facenamer.faces.embedders.fisher import fit_codebook
    from facenamer.faces.embedders.sift import kornia_features

    kornia_features()  # missing, it is reported before the long work
    faces = []
    for video in _fitted_on(videos):
        with suppress(InputError):  # a bad video is reported when its turn comes
            faces.append(extract(video, settings.changed(embedder=GreyChips)).tracks.samples)
    known = [samples[np.isfinite(samples[..., 0])] for samples in faces if samples is not None and len(samples)]
    if not known:
        raise InputError(f"{videos[0]}: no face was found to fit embedder=fisher on; pass embedder.weights=CODEBOOK")
    codebook = fit_codebook(np.concatenate(known), _gaussians(settings))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        codebook.save(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from error
    log.info("The codebook of embedder=fisher was fitted on this show. For another, pass embedder.weights=%s", path)
    return path


def _fitted_on(videos: Sequence[Path]) -> list[Path]:
    return [videos[row] for row in evenly(len(videos), FITTED_VIDEOS)]


def _gaussians(settings: ExtractionSettings) -> int:
    gaussians = settings.part("embedder").build().gaussians
    if not isinstance(gaussians, int) or not 1 <= gaussians <= MOST_GAUSSIANS:
        raise InputError(f"embedder.gaussians={gaussians}: must be a whole number from 1 to {MOST_GAUSSIANS}")
    return gaussians
