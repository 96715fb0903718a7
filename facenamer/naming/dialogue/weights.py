"""The fitted numbers of the model: a JSON file with a version, and a table of named weights for each part."""

import json
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, FiniteFloat, ValidationError

from facenamer.errors import InputError
from facenamer.support.files import read_text, write_text

SHIPPED = Path(__file__).with_name("weights.json")

Weights = dict[str, dict[str, Any]]  # floats; tensors while they are being fitted


class WeightsFile(BaseModel):
    version: Literal[1]
    fitted_on: list[str] = []
    parts: dict[str, dict[str, FiniteFloat]]


def save_weights(weights: Weights, fitted_on: list[str], path: Path) -> None:
    rounded = {part: {name: round(float(value), 3) for name, value in table.items()} for part, table in weights.items()}
    stored = WeightsFile(version=1, fitted_on=fitted_on, parts=rounded)
    write_text(path, json.dumps(stored.model_dump(), indent=1) + "\n")


def load_weights(path: Path | None = None) -> Weights:
    """Those that ship, or a file with the same names in it."""
    if path is None:
        return _shipped()
    weights = _read(path)
    if differences := sorted(_names(weights) ^ _names(_shipped())):
        raise InputError(f"{path}: its weights differ from this release's in {differences[0]}; fit them again")
    return weights


def _read(path: Path) -> Weights:
    try:
        return WeightsFile.model_validate_json(read_text(path)).parts
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(
            f"{path}: not a file of dialogue weights ({where}{': ' * bool(where)}{first['msg']})"
        ) from None


@cache
def _shipped() -> Weights:
    return _read(SHIPPED)


def _names(weights: Weights) -> set[str]:
    return {f"{part}.{name}" for part, table in weights.items() for name in table}
