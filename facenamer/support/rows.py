"""Choosing rows."""

from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np

from facenamer.footage import Ints

Table = TypeVar("Table", bound=Any)


def take(table: Table, rows: Ints) -> Table:
    """Those rows of a dataclass whose columns are arrays and tuples. Its other fields stay as they are."""
    columns = {each.name: getattr(table, each.name) for each in fields(table)}
    arrays = {name: column[rows] for name, column in columns.items() if isinstance(column, np.ndarray)}
    tuples = {name: tuple(column[row] for row in rows) for name, column in columns.items() if isinstance(column, tuple)}
    return replace(table, **arrays, **tuples)


def evenly(count: int, most: int) -> Ints:
    """At most so many of `count` rows, spread from the first to the last."""
    return np.unique(np.linspace(0, count - 1, most).round().astype(int))
