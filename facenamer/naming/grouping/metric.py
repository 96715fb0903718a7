"""A measure of likeness fitted to one show, which is the same for any shift, rotation or scale of the descriptors."""

from dataclasses import dataclass

import numpy as np

from facenamer.footage import Floats, Ints
from facenamer.naming.grouping.linkage import averaging

SHRINKAGE = 2.0  # observations a dimension, at which the measured scatter weighs as much as a round one
USUAL_SPREAD = 0.17  # of the centred cosine between strangers; it stands in where few are seen together
USUAL_PAIRS = 10


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


@dataclass(frozen=True, eq=False)
class Metric:
    centre: Floats  # [dim]
    whitening: Floats  # [dim, dim]

    def __call__(self, descriptors: Floats) -> Floats:
        """[face, dim]: unit vectors, whose dot product is the likeness of two faces."""
        return unit((descriptors - self.centre) @ self.whitening)


def fit_metric(descriptors: Floats, person: Ints) -> Metric:
    """Centre, and play down the directions in which one person's faces differ: pose, light and blur."""
    dim = descriptors.shape[1]
    residual = descriptors - (averaging(person) @ descriptors)[person]
    scatter = residual.T @ residual
    freedom = len(person) - person.max() - 1
    whitening = np.eye(dim)
    if np.trace(scatter) > 0:
        variance, axes = np.linalg.eigh(scatter * dim / np.trace(scatter))
        whitening = axes / np.sqrt((freedom * variance + SHRINKAGE * dim) / (freedom + SHRINKAGE * dim))
    return Metric(descriptors.mean(axis=0), whitening)


@dataclass(frozen=True)
class Strangers:
    """How alike two different people look."""

    mean: float
    spread: float

    def at(self, deviations: float) -> float:
        return self.mean + deviations * self.spread

    def deviations(self, likeness: Floats) -> Floats:
        return (likeness - self.mean) / self.spread


def measure_strangers(directions: Floats, together: Ints) -> Strangers:
    """From the pairs [pair, 2] of faces that are on screen together. Quantiles ignore a few twins and mirrors."""
    if not len(together):
        return Strangers(0.0, USUAL_SPREAD)
    likeness = np.einsum("pd,pd->p", directions[together[:, 0]], directions[together[:, 1]])
    low, middle, high = np.quantile(likeness, [0.16, 0.5, 0.84])
    trust = len(together) / (len(together) + USUAL_PAIRS)
    return Strangers(trust * middle, trust * (high - low) / 2 + (1 - trust) * USUAL_SPREAD)
