"""Each of these writes a file whole or not at all, and returns its path."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from facenamer.support.files import atomic, write_text
from facenamer.support.tables import write_table


def save_text(path: Path, text: str) -> Path:
    write_text(path, text)
    return path


def save_table(path: Path, columns: Mapping[str, Any]) -> Path:
    with atomic(path) as scratch:
        write_table(scratch, columns)
    return path
