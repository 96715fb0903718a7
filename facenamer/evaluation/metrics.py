"""Measures over arrays. A share of nothing is 0."""

from dataclasses import dataclass

import numpy as np

from facenamer.footage import Bools, Floats, describe_columns

CALIBRATION_BINS = 10


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def share(values: Bools) -> float:
    return ratio(values.sum(), len(values))


def mean_share(right: Bools, kind: np.ndarray, fewest: int = 1) -> float:
    """The share that is right within each kind [item] that has `fewest` items or more, averaged over those kinds."""
    _, index, size = np.unique(kind, return_inverse=True, return_counts=True)
    shares = (np.bincount(index, right) / size)[size >= fewest]
    return ratio(shares.sum(), len(shares))


def link_figures(right: float, given: float, wanted: float) -> dict[str, float]:
    """From counts of names: those that are right, those that were given, and the faces that have one."""
    return {"precision": ratio(right, given), "recall": ratio(right, wanted), "f1": ratio(2 * right, given + wanted)}


def calibration_error(right: Bools, confidence: Floats) -> float:
    """The gap between confidence and accuracy in equal bins of confidence, weighted by the bins' sizes."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return ratio(np.abs(np.bincount(bins, right - confidence)).sum(), len(right))


def normalized_mutual_information(left: np.ndarray, right: np.ndarray) -> float:
    """Of two labellings [item], over the mean of their entropies."""

    def entropy(labels: np.ndarray) -> float:
        p = np.unique(labels, return_counts=True)[1] / len(labels)
        return float(-(p * np.log(p)).sum())

    left_index = np.unique(left, return_inverse=True)[1]
    right_index = np.unique(right, return_inverse=True)[1]
    separate = entropy(left_index) + entropy(right_index)
    joint = entropy(left_index * len(right_index) + right_index)
    return ratio(2 * (separate - joint), separate)


@dataclass(frozen=True, eq=False)
class RefusalCurve:
    """Refusal to predict (Everingham et al. 2006): a point for each confidence, the highest first."""

    confidence: Floats  # [point]; faces below it are refused
    recall: Floats  # [point], the share of faces that are not refused
    precision: Floats  # [point], the share of those that are right

    __repr__ = describe_columns

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)


def refusal_curve(right: Bools, confidence: Floats) -> RefusalCurve:
    """Faces of equal confidence enter together, so their order does not matter."""
    negated, level = np.unique(-confidence, return_inverse=True)
    answered = np.bincount(level).cumsum()
    return RefusalCurve(-negated, answered / len(right), np.bincount(level, right).cumsum() / answered)
