"""The cache of extractions, keyed by a video's content and the recipe. Runs may share it, and die at any moment.

footage/KEY.npz     a finished extraction; KEY is SIZE-CHECKSUM-EMBEDDER-RECIPE
parts/KEY/N.npz     the finished parts of one that is under way, or was interrupted
locks/KEY.lock      held by the run that is making it
checksums/          the checksum of each file seen, under its path, size and times
"""

import hashlib
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from facenamer.errors import InputError
from facenamer.footage import Footage
from facenamer.settings.extraction import ExtractionSettings
from facenamer.support.archive import load_footage, save_footage
from facenamer.support.cache_folder import cache_folder
from facenamer.support.files import write_text

KEY = re.compile(r"\d+-[0-9a-f]{24}-(?P<embedder>\w+)-[0-9a-f]{12}")
CHECKSUM = re.compile(r"[0-9a-f]{64}")
log = logging.getLogger(__name__)


def checksum(path: Path, settings: ExtractionSettings) -> str:
    """The SHA-256 of a file, which is read again only once it has been written to or moved."""
    try:
        stat = path.stat()
        identity = repr((path.resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
        note = (
            cache_folder(settings.cache) / "checksums" / hashlib.sha256(identity.encode(errors="replace")).hexdigest()
        )
        with suppress(OSError, ValueError):
            if CHECKSUM.fullmatch(known := note.read_text()):
                return known
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    with suppress(OSError):  # a cache that cannot be written to can still be read
        write_text(note, digest)
    return digest


def embedders_used(video: Path, settings: ExtractionSettings) -> set[str]:
    """Those with which this video has been extracted, wholly or in part. It is hashed only if its size is known."""
    with suppress(OSError, InputError):  # a bad video is reported when its turn comes
        keys = [path.stem for path in cache_folder(settings.cache).glob(f"[fp]*/{video.stat().st_size}-*")]
        mine = _video_key(video, settings) if keys else ""
        return {found["embedder"] for key in keys if key.startswith(mine) and (found := KEY.fullmatch(key))}
    return set()


def _video_key(video: Path, settings: ExtractionSettings) -> str:
    digest = checksum(video, settings)
    return f"{video.stat().st_size}-{digest[:24]}"


class Slot:
    """The place of one extraction in the cache."""

    def __init__(self, folder: Path, key: str) -> None:
        self.folder = folder
        self.file = folder / "footage" / f"{key}.npz"
        self.parts = folder / "parts" / key
        self.lock = folder / "locks" / f"{key}.lock"

    @staticmethod
    def of(video: Path, recipe_key: str, settings: ExtractionSettings) -> "Slot":
        return Slot(cache_folder(settings.cache), f"{_video_key(video, settings)}-{recipe_key}")

    def load(self) -> Footage | None:
        """None when it is missing or damaged."""
        try:
            return load_footage(self.file)
        except (InputError, TypeError, ValueError, AttributeError):
            return None

    def size_bytes(self) -> int:
        return sum(file.stat().st_size for file in (self.file, *self.parts.glob("*")) if file.exists())

    def save(self, footage: Footage) -> None:
        with self.writing():
            save_footage(footage, self.parts / "whole.npz")  # what a kill leaves there goes with the parts
            self.file.parent.mkdir(exist_ok=True)
            (self.parts / "whole.npz").replace(self.file)
        shutil.rmtree(self.parts, ignore_errors=True)

    @contextmanager
    def held(self, video: Path) -> Iterator[None]:
        """Keep other runs from making this entry too. The system frees the lock of a run that dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.lock)
        with self.writing():
            try:
                lock.acquire(blocking=False)
            except Timeout:
                log.info("%s: waiting for another run that is extracting it", video.name)
                lock.acquire()
        try:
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
    modified: float  # seconds since the epoch
    state: str  # whole, unfinished or damaged
    embedder: str
    video: str = ""  # the file's name when it was extracted
    duration_s: float = 0.0
    tracks: int = 0


def list_entries(settings: ExtractionSettings) -> list[Entry]:
    """Every extraction in the cache, the newest last."""
    entries = []
    for key, slot in _slots(cache_folder(settings.cache)).items():
        path = slot.file if slot.file.exists() else slot.parts
        with suppress(FileNotFoundError):  # another run has just finished or cleared it
            facts = (path, slot.size_bytes(), path.stat().st_mtime)
            if footage := slot.load():
                source = footage.source
                name = source.details.get("video", "")
                entries.append(Entry(*facts, "whole", source.embedder, name, source.duration_s, len(footage.tracks)))
            else:
                entries.append(Entry(*facts, "unfinished" if path.is_dir() else "damaged", key.split("-")[2]))
    return sorted(entries, key=lambda entry: entry.modified)


def clear(settings: ExtractionSettings) -> int:
    """Remove every entry that no run is making, and nothing that is not ours. Gives the bytes freed."""
    from filelock import FileLock, Timeout

    folder, freed = cache_folder(settings.cache), 0
    for slot in _slots(folder).values():
        with slot.writing(), suppress(Timeout), FileLock(slot.lock, blocking=False):
            freed += slot.size_bytes()
            slot.file.unlink(missing_ok=True)
            shutil.rmtree(slot.parts, ignore_errors=True)
    for note in folder.glob("checksums/*"):
        if CHECKSUM.fullmatch(note.name):
            note.unlink(missing_ok=True)
    return freed


def _slots(folder: Path) -> dict[str, Slot]:
    keys = {path.stem for pattern in ("footage/*.npz", "parts/*") for path in folder.glob(pattern)}
    return {key: Slot(folder, key) for key in keys if KEY.fullmatch(key)}
