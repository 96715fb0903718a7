"""Reading and writing files, the same way everywhere."""

import gzip
import io
import os
import shutil
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from facenamer.errors import InputError

SCRATCH_DIGITS = 12
ABANDONED_S = 600.0  # a scratch file that has not grown for this long has no writer any more


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a scratch path that becomes `path` only if the block ends well. It may be made a file or a folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The ending stays last, because writers choose their format by it.
    scratch = path.with_name(f".partial-{uuid.uuid4().hex[:SCRATCH_DIGITS]}{path.suffix}")
    try:
        yield scratch
        if scratch.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        _remove(scratch)


def remove_abandoned(folder: Path, below: bool = True) -> None:
    """Remove the scratch files that killed processes left in `folder` and, with `below`, in its subfolders."""
    pattern = f".partial-{'[0-9a-f]' * SCRATCH_DIGITS}*"
    for scratch in list(folder.rglob(pattern) if below else folder.glob(pattern)):
        with suppress(OSError):  # its writer has just finished
            if time.time() - max(path.stat().st_mtime for path in [scratch, *scratch.rglob("*")]) > ABANDONED_S:
                _remove(scratch)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> Path:
    with atomic(path) as scratch:
        scratch.write_bytes(text.encode())
    return path


def read_bytes(path: Path) -> bytes:
    """A user's file, unpacked if its name ends in .gz."""
    try:
        content = path.read_bytes()
        return gzip.decompress(content) if path.suffix.lower() == ".gz" else content
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def read_text(path: Path) -> str:
    """A user's text file in any usual encoding, with `\\n` line ends."""
    from chardet import EncodingEra, detect

    data = read_bytes(path)
    encoding = detect(data, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(data) + 1, prefer_superset=True)[
        "encoding"
    ]
    if encoding is None:
        raise InputError(f"{path}: not a text file")
    return io.TextIOWrapper(io.BytesIO(data), encoding, "replace").read()
