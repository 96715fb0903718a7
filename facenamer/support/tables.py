"""CSV files: users' as they save them, and ours so that a spreadsheet shows text as text."""

import csv
import gzip
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from facenamer.errors import InputError
from facenamer.footage import Floats, Ints
from facenamer.support.csv_text import FORMULA_START, HEADER_SEARCH_LINES, Header, find_header, unwrap
from facenamer.support.files import atomic, read_text

NO_VALUE = "(?i)^(nan?|#?n/a|null|none)?$"
ROWS_A_WRITE = 1 << 16  # each write waits for the interpreter's lock


@dataclass(frozen=True)
class Table:
    path: Path
    cells: pa.Table  # every column is trimmed text
    line: Ints  # [row], the row's place in the file, for messages
    delimiter: str

    def __len__(self) -> int:
        return len(self.line)

    def __contains__(self, column: str) -> bool:
        return column in self.cells.column_names

    def has(self, columns: Sequence[str]) -> bool:
        return all(column in self for column in columns)

    def error(self, row: int, column: str, cause: str) -> InputError:
        return InputError(
            f"{self.path}: row {self.line[row]}: {column} is {self.cells[column][row].as_py()!r}, {cause}"
        )

    def texts(self, column: str) -> list[str]:
        visible = pc.replace_substring_regex(self.cells[column], r"\x1b\[[\d;]*m|[\x00\x{200b}\x{feff}]", "")
        return pc.replace_substring_regex(visible, f"^'({FORMULA_START})", r"\1").to_pylist()

    def numbers(self, column: str, *, optional: bool = False) -> Floats:
        """[row]. An optional column is NaN where it is blank or absent."""
        if column not in self:
            return np.full(len(self), np.nan)
        cells = self.cells[column]
        try:
            spelled = pc.if_else(pc.equal(cells, ""), "nan", cells) if optional else cells
            values = pc.cast(spelled, pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            values = self._typed_numbers(column)
        if (bad := np.isinf(values) if optional else ~np.isfinite(values)).any():
            raise self.error(int(bad.argmax()), column, "not a number")
        return values

    def _typed_numbers(self, column: str) -> Floats:
        """A column with decimal commas, or words for a missing value."""
        cells = self.cells[column]
        cells = pc.if_else(pc.match_substring_regex(cells, NO_VALUE), "nan", pc.replace_substring(cells, "−", "-"))
        has_comma = pc.match_substring(cells, ",")
        grouped = pc.match_substring_regex(cells, r"^-?[1-9]\d{0,2},\d{3}$")
        # A spreadsheet parts cells with semicolons because its decimal mark is the comma.
        is_decimal = self.delimiter == ";" and not pc.any(pc.match_substring(cells, ".")).as_py()
        if pc.any(has_comma).as_py() and has_comma.equals(grouped) and not is_decimal:
            row = pc.index(has_comma, True).as_py()
            raise self.error(row, column, "whose comma may mark decimals or thousands; write it with a point or none")
        cells = pc.replace_substring(cells, ",", ".")
        readable = pc.match_substring_regex(cells, r"^(nan|[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)$")
        if (row := pc.index(readable, False).as_py()) >= 0:
            raise self.error(row, column, "not a number")
        return pc.cast(cells, pa.float64()).to_numpy()

    def integers(self, column: str) -> Ints:
        values = self.numbers(column)
        if (bad := (values != values.round()) | (np.abs(values) > 2**53)).any():
            raise self.error(int(bad.argmax()), column, "not a whole number")
        return values.astype(np.int64)

    def boxes(self) -> Floats:
        """[row, (x, y, w, h)]"""
        box = np.stack([self.numbers(column) for column in "xywh"], axis=1)
        if len(flat := np.argwhere(box[:, 2:] <= 0)):
            raise self.error(int(flat[0, 0]), "wh"[flat[0, 1]], "but a box needs a size")
        return box


def read_table(path: Path, *forms: Sequence[str]) -> Table:
    """The table under the first line that holds all the columns of one of `forms`."""
    lines = (read_text(path) + "\n").split("\n", HEADER_SEARCH_LINES)
    header = find_header(lines, lambda keys: any(keys.issuperset(form) for form in forms))
    if header is None:
        raise InputError(f"{path}: needs a header with the columns {' or '.join(','.join(form) for form in forms)}")
    body = "\n".join(lines[header.line + 1 :])
    if header.is_wrapped:
        body = "\n".join(unwrap(line, header.delimiter) for line in body.split("\n"))
    return _parse(path, header, body)


def _parse(path: Path, header: Header, body: str) -> Table:
    if repeated := {name for name in header.keys if name and header.keys.count(name) > 1}:
        raise InputError(f"{path}: the column {min(repeated)} stands twice")
    names = [name or f"_{index}" for index, name in enumerate(header.keys)]
    delimiter = header.delimiter
    first_line = header.line + 2  # as editors count
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(body.encode().rstrip(b"\n") + b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=lambda row: "error" if row.text.strip(f" \t{delimiter}") else "skip",
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        cause = re.sub(r"^.*?Row #(\d+)", lambda row: f"row {int(row[1]) + first_line - 1}", str(error).split("\n")[0])
        raise InputError(f"{path}: {cause}") from error
    cells = pa.table({name: pc.utf8_trim_whitespace(cells[name]) for name in names})
    if pc.all(pc.not_equal(cells[0], "")).as_py():  # so no row is blank
        return Table(path, cells, first_line + np.arange(len(cells)), delimiter)
    filled = np.any([pc.binary_length(column).to_numpy() for column in cells.columns], axis=0)
    return Table(path, cells.filter(filled), first_line + np.flatnonzero(filled), delimiter)


def write_table(path: Path, columns: Mapping[str, Any]) -> Path:
    """Write a CSV file whole or not at all, packed if its name ends in .gz."""
    with atomic(path) as scratch, scratch.open("wb") as file:
        if path.suffix == ".gz":
            with gzip.GzipFile(path.name, "wb", compresslevel=2, fileobj=file) as packed:
                write_csv(packed, columns)
        else:
            write_csv(file, columns)
    return path


def write_csv(file: BinaryIO | gzip.GzipFile, columns: Mapping[str, Any]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(_inert_column(list(columns)).to_pylist())
    file.write(header.getvalue().encode())
    table = pa.table({name: _inert_column(values) for name, values in columns.items()})
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False, batch_size=ROWS_A_WRITE))


def _inert_column(values: Any) -> Any:
    array = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values, from_pandas=True)
    formula = f"^({FORMULA_START})"
    if pa.types.is_string(array.type) and pc.any(pc.match_substring_regex(array.unique(), formula)).as_py():
        return pc.replace_substring_regex(array, formula, r"'\1")
    return array
