"""How much text is accepted. Each limit is far above a feature film, and is checked before the costly work."""

import re
from pathlib import Path

from facenamer.errors import InputError
from facenamer.support.files import read_text

MAX_SUBTITLE_BYTES = 30_000_000  # ASS files may carry their fonts
MAX_CUES = 100_000
MAX_CUE_CHARACTERS = 5_000
MAX_DIALOGUE_CHARACTERS = 5_000_000
MAX_TRANSCRIPT_BYTES = 5_000_000
MAX_CAST_BYTES = 200_000
MAX_CAST = 1_000
MAX_NAME_CHARACTERS = 100

_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f]")  # colour codes, and the padding of old exports


def check_count(path: Path, count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise InputError(f"{path}: {count:,} {unit}; the limit is {limit:,}")


def check_size(path: Path, max_bytes: int) -> None:
    if path.is_file():
        check_count(path, path.stat().st_size, max_bytes, "bytes")


def read_limited(path: Path, max_bytes: int) -> str:
    check_size(path, max_bytes)
    return _CONTROLS.sub("", read_text(path))
