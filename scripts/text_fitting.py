"""Softmax regression from weak labels.

An example's class is not seen, only something that depends on it. The weights w maximise

    Σ_example log Σ_class P(class | features; w) · P(what was seen | class)  −  penalty · |w|² / 2.

With a true label, P(what was seen | class) is 1 for that class and 0 for the others.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_matrix
from scipy.special import softmax

from facenamer.text.linear import Features, LinearModel

WORD_FEATURE = "word "
_WORD_PENALTY = 5  # times that of other features: there are many, and each is seen seldom
_LEAST_WEIGHT = 0.05  # smaller ones are not stored


@dataclass
class Examples:
    features: list[Features] = field(default_factory=list)
    likelihoods: list[Sequence[float]] = field(default_factory=list)  # P(what was seen | class)

    def add(self, features: Features, likelihood: Sequence[float]) -> None:
        self.features.append(features)
        self.likelihoods.append(likelihood)


def fit(
    examples: Examples,
    words: frozenset[str],
    penalty: float,
    least_uses: int,
    sign_of: Callable[[str], int] = lambda _: 0,
) -> LinearModel:
    """A feature of a single word is kept only if it is one of `words`, so that no name or rare word is stored.

    With two classes, `sign_of` a feature may say that it can only speak for the second (1) or against it (-1).
    """
    uses = Counter(feature for features in examples.features for feature in features)
    kept = sorted(
        feature
        for feature, count in uses.items()
        if count >= least_uses and (not feature.startswith(WORD_FEATURE) or feature.rpartition(" ")[2] in words)
    )
    design = _design_matrix(examples.features, kept)  # [example, feature]
    likelihoods = np.array(examples.likelihoods, dtype=float)  # [example, class]
    shape = (len(kept), likelihoods.shape[1])
    penalties = np.repeat(
        [penalty * (_WORD_PENALTY if each.startswith(WORD_FEATURE) else 1) for each in kept], shape[1]
    )

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        prior = softmax(design @ flat.reshape(shape), axis=1)
        joint = prior * likelihoods
        evidence = joint.sum(axis=1, keepdims=True)
        gradient = design.T @ (prior - joint / evidence)
        return penalties @ flat**2 / 2 - np.log(evidence).sum(), gradient.ravel() + penalties * flat

    signs = np.outer(list(map(sign_of, kept)), np.linspace(-1, 1, shape[1])).ravel()
    bounds = Bounds(np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf))
    found = minimize(
        loss_and_gradient, np.zeros(shape).ravel(), jac=True, bounds=bounds, method="L-BFGS-B", options={"maxiter": 300}
    )
    weights = found.x.reshape(shape)
    relative = (weights[:, 1:] - weights[:, :1]).round(2).tolist()
    return LinearModel(
        {feature: row for feature, row in zip(kept, relative, strict=True) if max(map(abs, row)) >= _LEAST_WEIGHT}
    )


def _design_matrix(examples: Sequence[Features], features: Sequence[str]) -> csr_matrix:
    column_of = {feature: column for column, feature in enumerate(features)}
    rows = [[column_of[feature] for feature in example if feature in column_of] for example in examples]
    columns = [column for row in rows for column in row]
    starts = np.cumsum([0, *map(len, rows)])
    return csr_matrix((np.ones(len(columns)), columns, starts), shape=(len(rows), len(features)))


def calibration_error(probability: np.ndarray, happened: np.ndarray) -> float:
    """The mean gap between stated and true rates, over ten bins."""
    bins = np.minimum(probability * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, weights=happened - probability)).sum() / len(probability))
