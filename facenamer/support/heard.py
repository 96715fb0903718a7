"""The cache of what is slow to hear or read in a video: speech activity, transcriptions and OCR."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from facenamer.errors import InputError
from facenamer.support.archive import read_arrays, write_arrays
from facenamer.support.cache_folder import cache_folder

VERSION = 1
Arrays = dict[str, np.ndarray]


def cached(cache: Path | None, kind: str, checksum: str, recipe: object, compute: Callable[[], Arrays]) -> Arrays:
    """`checksum` stands for the video, and the repr of `recipe` for all else that shapes the result."""
    details = hashlib.sha256(repr(recipe).encode(errors="replace")).hexdigest()
    path = cache_folder(cache) / "heard" / f"{kind}-{checksum.rpartition(':')[2][:24]}-{details[:8]}.npz"
    with suppress(InputError):
        return read_arrays(path, VERSION)[1]
    arrays = compute()
    with suppress(OSError):  # a cache that cannot be written to costs only time
        write_arrays(path, VERSION, {}, arrays)
    return arrays
