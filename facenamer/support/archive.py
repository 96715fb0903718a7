"""Footage in one file: a zip of .npy arrays, with no pickle. The cache and run folders both use it."""

import json
import zipfile
import zlib
from dataclasses import asdict, fields
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from facenamer.errors import FormatVersionError, InputError
from facenamer.footage import Faces, Footage, Shots, Source, Tracks
from facenamer.support.files import atomic

FOOTAGE_VERSION = 1
TABLES: dict[str, type] = {"faces": Faces, "tracks": Tracks, "shots": Shots}


def write_arrays(path: Path, version: int, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, header=np.frombuffer(json.dumps({"version": version, **header}).encode(), np.uint8), **arrays)


def read_arrays(path: Path, version: int, *older: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The header and arrays of a file from `write_arrays`. The zip's checksums catch damage."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            arrays = dict(stored)
        header = json.loads(arrays.pop("header").tobytes())
        found = header.pop("version")
    except (OSError, ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: missing or damaged ({error})") from error
    if found not in (version, *older):
        raise FormatVersionError.of(path, found, version)
    return header, arrays


def pack_tables(holder: Any, kinds: dict[str, type]) -> dict[str, Any]:
    """The columns of the named dataclasses of `holder`, as arrays called `table.column`. Thumbnails are joined."""
    arrays = {}
    for table, kind in kinds.items():
        for column in fields(kind):
            values = getattr(getattr(holder, table), column.name)
            if values is not None and column.name == "thumbnail":
                arrays["thumbnail.bytes"] = np.frombuffer(b"".join(values), np.uint8)
                arrays["thumbnail.edges"] = np.cumsum([0, *map(len, values)])
            elif values is not None:
                arrays[f"{table}.{column.name}"] = values
    return arrays


def unpack_tables(arrays: dict[str, Any], kinds: dict[str, type]) -> dict[str, Any]:
    def values(table: str, column: str) -> Any:
        if column == "thumbnail" and "thumbnail.bytes" in arrays:
            joined = arrays["thumbnail.bytes"].tobytes()
            return tuple(joined[start:end] for start, end in pairwise(arrays["thumbnail.edges"].tolist()))
        return arrays.get(f"{table}.{column}")

    return {table: kind(*(values(table, column.name) for column in fields(kind))) for table, kind in kinds.items()}


def save_footage(footage: Footage, path: Path) -> None:
    write_arrays(path, FOOTAGE_VERSION, asdict(footage.source), pack_tables(footage, TABLES))


def load_footage(path: Path) -> Footage:
    header, arrays = read_arrays(path, FOOTAGE_VERSION)
    return Footage(**unpack_tables(arrays, TABLES), source=Source(**header))
