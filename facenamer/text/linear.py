"""The text models: softmax regression on named features, with weights fitted by scripts/fit_text.py."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import chain, repeat
from typing import Any

import numpy as np

Features = Sequence[str]


class LinearModel:
    def __init__(self, weights: dict[str, list[float]]) -> None:
        """Each feature's weight for every class but the first, whose weights are 0."""
        self.weights = weights
        self._rows = {feature: row for row, feature in enumerate(weights, start=1)}
        self._table = np.pad(np.array(list(weights.values())), ((1, 0), (1, 0)))  # row 0 is any other feature's

    def probabilities(self, examples: Sequence[Features]) -> np.ndarray:
        """[example, class]. Every example has at least one feature."""
        if not examples:
            return self._table[:0]
        rows = np.fromiter(map(self._rows.get, chain.from_iterable(examples), repeat(0)), dtype=np.intp)
        starts = np.cumsum([0, *map(len, examples[:-1])])
        logits = np.add.reduceat(self._table[rows], starts)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def style_of(is_english: bool, is_punctuated: bool) -> str:
    """Each task has a model for each style of text. Those for other languages know no single words."""
    return f"{'english' if is_english else 'other'}_{'punctuated' if is_punctuated else 'bare'}"


@cache
def fitted(task: str) -> Any:
    return json.loads(files("facenamer.text").joinpath("fitted", f"{task}.json").read_bytes())


@cache
def model_for(task: str, style: str) -> LinearModel:
    return LinearModel(fitted(task)[style])
