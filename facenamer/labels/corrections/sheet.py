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
from facenamer.support.csv_text import column_keys, find_header, inert, plain, split_line, unwrap
from facenamer.support.files import atomic, read_bytes, read_text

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
        keys = column_keys(self.header)
        for line, row in enumerate(self.rows, len(self.above) + 2):
            if (cells := [plain(cell.strip()) for cell in row]) and any(cells) and column_keys(row) != keys:
                yield line, dict(zip(keys, cells, strict=False))

    def add(self, records: list[Mapping[str, str]]) -> None:
        self.header += [column for column in COLUMNS if column not in column_keys(self.header)]
        keys = column_keys(self.header)
        self.rows += [[inert(record.get(key, "")) for key in keys] for record in records]


def read_sheet(path: Path) -> Sheet:
    """The file's rows; none when there is no file yet."""
    data = read_bytes(path) if path.exists() else b""
    if not data.strip():
        return Sheet()
    # Our own files say their encoding, which then holds even if the last letter was cut in half.
    text = data.decode("utf-8-sig", "replace") if data.startswith(codecs.BOM_UTF8) else read_text(path)
    lines = re.split(r"\r\n|\r|\n", text.replace("\0", "").rstrip())
    header = find_header(lines, TELLING_COLUMNS.issubset)
    if header is None:
        raise InputError(f"{path}: is not a corrections file; its first line must be {','.join(COLUMNS)}")
    # A line at a time, so that one stray quote cannot swallow the rows below it.
    rows = [split_line(unwrap(line, header.delimiter), header.delimiter) for line in lines]
    return Sheet(rows[: header.line], rows[header.line], rows[header.line + 1 :])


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
