"""Which faces to ask a person about: equation 5 of the EM paper.

    next = argmin over unlabelled f of  γ · s1(f) + (1 − γ) · s2(f)

s1 is the probability of the face's best name, and s2 its greatest cosine to a labelled face. Picks are greedy: each
counts as labelled for the next. Imports no torch.
"""

from collections.abc import Iterable

import numpy as np

from facenamer.footage import Floats, Ints


def centred_unit(descriptors: Floats) -> Floats:
    """[face, dim], less their mean and of length 1. Uncentred, some embedders put every cosine near 1."""
    centred = descriptors - descriptors.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), np.finfo(centred.dtype).tiny)


def pick_questions(
    probability: Floats, descriptors: Floats, count: int, labelled: Iterable[int] = (), gamma: float = 0.5
) -> Ints:
    """Up to `count` rows that are not in `labelled`, the most useful first.

    probability is [face, name] and descriptors is [face, dim], in the embedder's own scale.
    """
    if len(probability) != len(descriptors):
        raise ValueError(f"{len(probability)} rows of probabilities for {len(descriptors)} descriptors")
    if not len(descriptors):
        return np.zeros(0, dtype=np.int64)
    unit = centred_unit(descriptors.astype(np.float32))
    certainty = probability.max(axis=1)
    nearest = np.full(len(unit), -1.0)
    is_open = np.ones(len(unit), dtype=bool)

    def close(row: int) -> None:
        is_open[row] = False
        np.maximum(nearest, unit @ unit[row], out=nearest)

    for row in labelled:
        close(row)
    picks = []
    for _ in range(min(count, int(is_open.sum()))):
        picks.append(int(np.where(is_open, gamma * certainty + (1 - gamma) * nearest, np.inf).argmin()))
        close(picks[-1])
    return np.array(picks, dtype=np.int64)
