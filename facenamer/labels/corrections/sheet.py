"""The corrections file as rows of cells. Adding rows keeps every cell that is there, understood or not."""

import codecs
import csv
import io
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from facenamer.errors import InputError
from facenamer.support.files import atomic, read_bytes, read_text
from facenamer.support.tables import DELIMITERS, FORMULA_START, HEADER_SEARCH_LINES

# The name stands before the place, so a line that is cut short loses its place and never gives half a name.
PLACE = ("time_s", "x", "y", "w", "h")
COLUMNS = (
    "change",
    "action",
    "name",
    "was",
    "group",
    "scope",
    "episode",
    *PLACE,
    "picture",
    "source",
    "text",
    "version",
)
TELLING_COLUMNS = {"change", "action", "name", "time_s"}


@dataclass
class Sheet:
    above: list[list[str]] = field(default_factory=list)  # whatever stands over the header
    header: list[str] = field(default_factory=lambda: list(COLUMNS))
    rows: list[list[str]] = field(default_factory=list)

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row that holds anything, with its line number. A row that is cut short lacks its last keys."""
        keys = _keys(self.header)
        for line, row in enumerate(self.rows, len(self.above) + 2):
            if (cells := [_plain(cell.strip()) for cell in row]) and any(cells) and _keys(row) != keys:
                yield line, dict(zip(keys, cells, strict=False))

    def add(self, records: list[Mapping[str, str]]) -> None:
        self.header += [column for column in COLUMNS if column not in _keys(self.header)]
        keys = _keys(self.header)
        self.rows += [[_inert(record.get(key, "")) for key in keys] for record in records]


def read_sheet(path: Path) -> Sheet:
    """The file's rows; none when there is no file yet."""
    data = read_bytes(path) if path.exists() else b""
    if not data.strip():
        return Sheet()
    # Our own files say their encoding, which then holds even if the last letter was cut in half.
    text = data.decode("utf-8-sig", "replace") if data.startswith(codecs.BOM_UTF8) else read_text(path)
    lines = re.split(r"\r\n|\r|\n", text.replace("\0", "").rstrip())
    for index, line in enumerate(lines[:HEADER_SEARCH_LINES]):
        for delimiter in DELIMITERS:
            if set(_keys(_cells(line[:10_000], delimiter))) >= TELLING_COLUMNS:
                # A line at a time, so that one stray quote cannot swallow the rows below it.
                rows = [_cells(each, delimiter) for each in lines]
                return Sheet(rows[:index], rows[index], rows[index + 1 :])
    raise InputError(f"{path}: is not a corrections file; its first line must be {','.join(COLUMNS)}")


@contextmanager
def editing(path: Path) -> Iterator[Sheet]:
    """The latest rows, locked against other processes. They are on the disk, all or none, when the block ends."""
    path = path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=10):
            sheet = read_sheet(path)
            yield sheet
            text = io.StringIO()
            csv.writer(text, lineterminator="\n").writerows([*sheet.above, sheet.header, *sheet.rows])
            with atomic(path) as scratch:
                scratch.write_bytes(text.getvalue().encode("utf-8-sig"))
                if path.exists():
                    shutil.copymode(path, scratch)
            _sync_folder(path.parent)
    except OSError as error:
        raise InputError(f"{path}: the change was not saved ({error.strerror or error})") from error


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        # A spreadsheet that expects another delimiter keeps the whole line in one cell, and quotes it.
        is_wrapped = len(cells) == 1 and line.startswith('"') and cells[0].count(delimiter) >= len(PLACE)
        return _cells(cells[0], delimiter) if is_wrapped else cells
    except csv.Error:
        return [line]


def _keys(header: list[str]) -> list[str]:
    return ["_".join(cell.replace("-", " ").strip("\ufeff").lower().split()) for cell in header]


def _inert(cell: str) -> str:
    """A cell that no spreadsheet runs as a formula. `_plain` undoes it."""
    is_negative_number = cell.startswith("-") and re.fullmatch(r"-[\d.]+", cell)
    return f"'{cell}" if re.match(f"'*{FORMULA_START}", cell) and not is_negative_number else cell


def _plain(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and re.match(f"'+{FORMULA_START}", cell) else cell
