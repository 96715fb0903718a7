"""The fitted numbers of the model: a JSON file with a version, and a table of named weights for each part."""

import json
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, FiniteFloat, ValidationError

from facenamer.errors import InputError
from facenamer.support.files import read_text, write_text

SHIPPED = Path(__file__).with_name("weights.json")

Weight = Any  # a float; a tensor while it is being fitted
Weights = dict[str, dict[str, Weight]]


class WeightsFile(BaseModel):
    version: Literal[1, 2]
    fitted_on: list[str] = []
    parts: dict[str, dict[str, FiniteFloat]]


def save_weights(weights: Weights, fitted_on: list[str], path: Path) -> None:
    rounded = {part: {name: round(float(value), 3) for name, value in table.items()} for part, table in weights.items()}
    stored = WeightsFile(version=2, fitted_on=fitted_on, parts=rounded)
    write_text(path, json.dumps(stored.model_dump(), indent=1) + "\n")


def load_weights(path: Path | None = None) -> Weights:
    """Those that ship, or a file with the same names in it. Further parts are for further kinds of evidence."""
    if path is None:
        return _shipped()
    weights = _read(path)
    for part, shipped in _shipped().items():
        if differences := sorted(set(shipped) ^ set(weights.get(part, ()))):
            raise InputError(
                f"{path}: its weights differ from this release's in {part}.{differences[0]}; "
                "fit them again with `facenamer fit`"
            )
    return weights


def _read(path: Path) -> Weights:
    try:
        stored = WeightsFile.model_validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        cause = f"{where}: {first['msg']}" if where else first["msg"]
        raise InputError(f"{path}: not a file of dialogue weights ({cause})") from None
    if stored.version == 1:
        raise InputError(
            f"{path}: these weights are for the model of facenamer 0.1; fit them again with `facenamer fit`, "
            "or leave dialogue_weights= out"
        )
    return stored.parts


@cache
def _shipped() -> Weights:
    return _read(SHIPPED)
