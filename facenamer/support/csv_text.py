"""CSV as people save it: where its header is, what parts its cells, and text that no spreadsheet runs."""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

DELIMITERS = ",;\t|"
HEADER_SEARCH_LINES = 20
LONGEST_HEADER = 10_000
FORMULA_START = r"'*[=+\-@\t\r]"


@dataclass(frozen=True)
class Header:
    line: int  # counted from 0
    delimiter: str
    keys: list[str]
    is_wrapped: bool  # a spreadsheet that expected another delimiter kept each line in one cell, and quoted it


def find_header(lines: Sequence[str], is_wanted: Callable[[set[str]], bool]) -> Header | None:
    """The first line whose column names are wanted. Titles and empty rows may stand above it."""
    for number, line in enumerate(lines[:HEADER_SEARCH_LINES]):
        for delimiter in DELIMITERS:
            line = line[:LONGEST_HEADER]
            for text in dict.fromkeys([line, unwrap(line, delimiter)]):
                if is_wanted(set(keys := column_keys(split_line(text, delimiter)))):
                    return Header(number, delimiter, keys, is_wrapped=text != line)
    return None


def split_line(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [line]


def unwrap(line: str, delimiter: str) -> str:
    """The line itself, unless it is one quoted cell that holds a whole row."""
    cells = split_line(line, delimiter)
    return cells[0] if len(cells) == 1 and line.startswith('"') and delimiter in cells[0] else line


def column_keys(cells: Sequence[str]) -> list[str]:
    """`Time s` and `time-s` are both `time_s`."""
    return ["_".join(cell.replace("-", " ").strip("\ufeff").lower().split()) for cell in cells]


def inert(cell: str) -> str:
    """A cell that no spreadsheet runs as a formula. `plain` undoes it."""
    is_negative_number = re.fullmatch(r"-[\d.]+", cell)
    return f"'{cell}" if re.match(FORMULA_START, cell) and not is_negative_number else cell


def plain(cell: str) -> str:
    return cell[1:] if re.match(f"'{FORMULA_START}", cell) else cell
