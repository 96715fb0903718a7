"""The cache of extractions, keyed by a video's content and the recipe. Runs may share it, and die at any moment.

footage/VIDEO-EMBEDDER-RECIPE.npz   a finished extraction; VIDEO is SIZE-CHECKSUM
tracks/VIDEO-tracks-RECIPE/N.npz    the scan of each finished segment, for resuming and for other embedders
locks/VIDEO-tracks-RECIPE.lock      held by the run that writes to either
codebooks/                          those of embedder=fisher, which saved models need; never cleared
checksums/                          the checksum of each file seen
heard/                              what was heard or read in videos, kept by other stages
parts/                              what release 0.1 left unfinished
"""

import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from facenamer.errors import InputError
from facenamer.extraction.recipe import Recipe
from facenamer.footage import Footage
from facenamer.settings.extraction import ExtractionSettings
from facenamer.support.archive import load_footage, save_footage
from facenamer.support.cache_folder import SHA256, cache_folder, checksum

KEY = re.compile(r"\d+-[0-9a-f]{24}-(?P<embedder>\w+)-[0-9a-f]{12}")
HEARD = re.compile(r"\w+-[0-9a-f]{24}-?[0-9a-f]{8}")
FINISHED = "finished"  # a file among the tracks, once footage has been made of them
SCRATCH = ".partial-*"  # of `files.atomic`
log = logging.getLogger(__name__)


class Slot:
    """The place of one extraction in the cache."""

    def __init__(self, video: Path, recipe: Recipe, cache: Path | None, kind: str = "video") -> None:
        digest = checksum(video, cache)
        content = f"{video.stat().st_size}-{digest[:24]}"
        self.video = video
        self.folder = cache_folder(cache)
        self.file = self.folder / "footage" / f"{content}-{recipe.key(kind)}.npz"
        self.tracks = self.folder / "tracks" / f"{content}-{recipe.tracks_key(kind)}"
        older_keys = (recipe.key(kind, version=1), recipe.key_of_release_0_1(kind))
        self.older_files = [self.file.with_name(f"{content}-{key}.npz") for key in older_keys if key]

    def is_filled(self) -> bool:
        return any(file.exists() for file in (self.file, *self.older_files))

    def load(self) -> Footage | None:
        """None when it is missing or damaged."""
        if footage := _load(self.file):
            return footage
        older = (footage for file in self.older_files if (footage := _load(file)))
        # Release 0.1 took field-coded video for damaged, and lost half of its frames.
        return next((footage for footage in older if not footage.source.damage.startswith("damaged")), None)

    def save(self, footage: Footage) -> None:
        with self.writing():
            # It is written where the lock's next holder clears up after a kill.
            save_footage(footage, self.tracks / "footage.npz")
            self.file.parent.mkdir(exist_ok=True)
            (self.tracks / "footage.npz").replace(self.file)
            (self.tracks / FINISHED).touch()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other runs from making these tracks too. The system frees the lock of a run that dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(_lock_of(self.tracks))
        with self.writing():
            try:
                lock.acquire(blocking=False)
            except Timeout:
                log.info("%s: waiting for another run that is extracting it", self.video.name)
                lock.acquire()
        try:
            with self.writing():
                for leftover in self.tracks.glob(SCRATCH):
                    leftover.unlink()
            yield
        finally:
            lock.release()

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"{self.folder}: cannot write to the cache ({error.strerror}); mend that and run again to resume, "
                "or pass cache=DIR"
            ) from error


@dataclass(frozen=True)
class Entry:
    path: Path
    size_bytes: int
    state: str  # whole, unfinished or damaged
    embedder: str
    video: str = ""  # the file's name when it was extracted
    duration_s: float = 0.0
    tracks: int = 0


def list_entries(settings: ExtractionSettings) -> list[Entry]:
    """Every extraction in the cache, the newest last."""
    dated = []
    for path in _stored(cache_folder(settings.cache)):
        with suppress(FileNotFoundError):  # another run has just cleared it
            if not (path / FINISHED).exists():
                dated.append((path.stat().st_mtime, _entry(path)))
    return [entry for _, entry in sorted(dated, key=lambda pair: pair[0])]


def size_bytes(settings: ExtractionSettings) -> int:
    """Of the entries, and of all else that `clear` would remove."""
    return sum(map(_size_bytes, _removable(cache_folder(settings.cache))))


def clear(settings: ExtractionSettings) -> int:
    """Remove all that no run is making, and nothing that is not ours. Gives the bytes freed."""
    from filelock import FileLock, Timeout

    folder = cache_folder(settings.cache)
    freed = 0
    try:
        for path in _removable(folder):
            with suppress(Timeout, FileNotFoundError):
                size = _size_bytes(path)
                if path.is_dir():
                    with FileLock(_lock_of(path), blocking=False):
                        shutil.rmtree(path)
                else:
                    path.unlink()
                freed += size
        for note in folder.glob("checksums/*"):
            if SHA256.fullmatch(note.name):
                note.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be removed ({error.strerror})") from error
    return freed


def _stored(folder: Path) -> list[Path]:
    patterns = ("footage/*.npz", "tracks/*", "parts/*")
    return [path for pattern in patterns for path in folder.glob(pattern) if KEY.fullmatch(path.stem)]


def _removable(folder: Path) -> list[Path]:
    heard = [path for path in folder.glob("heard/*.npz") if HEARD.fullmatch(path.stem)]
    return [*_stored(folder), *heard, *folder.glob(f"heard/{SCRATCH}"), *folder.glob(f"checksums/{SCRATCH}")]


def _entry(path: Path) -> Entry:
    if path.is_dir():
        return Entry(path, _size_bytes(path), "unfinished", "")
    footage = _load(path)
    if footage is None:
        return Entry(path, _size_bytes(path), "damaged", path.stem.split("-")[2])
    source = footage.source
    video = source.details.get("video", "")
    return Entry(path, _size_bytes(path), "whole", source.embedder, video, source.duration_s, len(footage.tracks))


def _load(file: Path) -> Footage | None:
    try:
        return load_footage(file)
    except (InputError, TypeError, ValueError, AttributeError):
        return None


def _size_bytes(path: Path) -> int:
    size = 0
    for file in path.glob("*") if path.is_dir() else [path]:
        with suppress(FileNotFoundError):  # a run has just renamed it
            size += file.stat().st_size
    return size


def _lock_of(tracks: Path) -> Path:
    return tracks.parents[1] / "locks" / f"{tracks.name}.lock"
