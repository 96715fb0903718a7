"""Where results that can be made again are kept, and the checksums by which files are known there."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from facenamer.errors import InputError

SHA256 = re.compile(r"[0-9a-f]{64}")


def cache_folder(chosen: Path | None) -> Path:
    """The folder of `cache=`, else that of FACENAMER_CACHE, else the user's own."""
    from platformdirs import user_cache_path

    return Path(chosen or os.environ.get("FACENAMER_CACHE") or user_cache_path("facenamer")).expanduser()


def checksum(path: Path, cache: Path | None) -> str:
    """The SHA-256 of a file, which is read again only once it has been written to or moved."""
    try:
        stat = path.stat()
        identity = repr((path.resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
        note = cache_folder(cache) / "checksums" / hashlib.sha256(identity.encode(errors="replace")).hexdigest()
        with suppress(OSError, ValueError):
            if SHA256.fullmatch(known := note.read_text()):  # a note that is half written is not believed
                return known
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    with suppress(OSError):  # a cache that cannot be written to can still be read
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(digest)
    return digest
