"""Footage in one file: a zip of .npy arrays, with no pickle. The cache and run folders both use it."""

import json
import zipfile
import zlib
from dataclasses import asdict, fields
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from facenamer.errors import InputError
from facenamer.footage import Faces, Footage, Shots, Source, Tracks
from facenamer.support.files import atomic

FOOTAGE_VERSION = 1
TABLES = {"faces": Faces, "tracks": Tracks, "shots": Shots}


def write_arrays(path: Path, version: int, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez(file, header=np.frombuffer(json.dumps({"version": version, **header}).encode(), np.uint8), **arrays)


def read_arrays(path: Path, version: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The header and arrays of a file from `write_arrays`. The zip's checksums catch damage."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            arrays = dict(stored)
        header = json.loads(arrays.pop("header").tobytes())
        found = header.pop("version")
    except (OSError, ValueError, KeyError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: missing or damaged ({error})") from error
    if found != version:
        raise InputError(f"{path}: has format version {found}, and this release reads {version}; upgrade facenamer")
    return header, arrays


def save_footage(footage: Footage, path: Path) -> None:
    arrays = {
        f"{table}.{column.name}": values
        for table, kind in TABLES.items()
        for column in fields(kind)
        if (values := getattr(getattr(footage, table), column.name)) is not None
    }
    if (thumbnails := arrays.pop("tracks.thumbnail", None)) is not None:
        arrays["thumbnail.bytes"] = np.frombuffer(b"".join(thumbnails), np.uint8)
        arrays["thumbnail.edges"] = np.cumsum([0, *map(len, thumbnails)])
    write_arrays(path, FOOTAGE_VERSION, asdict(footage.source), arrays)


def load_footage(path: Path) -> Footage:
    header, arrays = read_arrays(path, FOOTAGE_VERSION)
    if "thumbnail.bytes" in arrays:
        joined, edges = arrays["thumbnail.bytes"].tobytes(), arrays["thumbnail.edges"].tolist()
        arrays["tracks.thumbnail"] = tuple(joined[start:end] for start, end in pairwise(edges))
    tables = {
        table: kind(**{column.name: arrays.get(f"{table}.{column.name}") for column in fields(kind)})
        for table, kind in TABLES.items()
    }
    return Footage(**tables, source=Source(**header))
