"""A measure of likeness fitted to one show, which is the same for any shift, rotation or scale of the descriptors."""

from dataclasses import dataclass

import numpy as np

from facenamer.episode import Show
from facenamer.footage import Floats, Ints
from facenamer.naming.grouping.linkage import averaging, blocks_of

# What a round scatter, and the scatter inside tracks, weigh against that inside people: observations a dimension.
ROUND_WEIGHT = 1.5
WITHIN_TRACK_WEIGHT = 1.0
LEAST_SPREAD = 2.0  # of many people's faces, over that inside a track
USUAL_SPREAD = 0.17  # of the centred cosine between strangers; it stands in where few are seen together
USUAL_PAIRS = (10, 40)  # what a mean of 0 and that spread weigh; a spread takes more pairs to measure


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


@dataclass(frozen=True, eq=False)
class Metric:
    centre: Floats  # [dim]
    whitening: Floats  # [dim, dim]
    offset: float  # a last coordinate that all faces share, so that differences far smaller than it count for little

    def __call__(self, descriptors: Floats) -> Floats:
        """[face, dim + 1]: unit vectors, whose dot product is the likeness of two faces."""
        matrix = np.pad(self.whitening, ((0, 0), (0, 1))).astype(np.float32)
        directions = np.empty((len(descriptors), len(self.centre) + 1), np.float32)
        for block in blocks_of(len(descriptors)):  # a season at once would spend its time on fresh memory
            projected = (descriptors[block] - self.centre).astype(np.float32) @ matrix
            projected[:, -1] = self.offset
            directions[block] = unit(projected)
        return directions


def scatter_within_tracks(show: Show) -> Floats | None:
    """[dim, dim]: the covariance of single faces about their track's mean, if the tracks come with any."""
    scatter = np.zeros(())
    freedom = 0
    for episode in show.episodes:
        if (samples := episode.footage.tracks.samples) is not None and len(samples):
            known = np.isfinite(samples[..., 0])
            mean = np.nansum(samples, axis=1, dtype=np.float64) / known.sum(axis=1, keepdims=True).clip(min=1)
            residual = (samples - mean[:, None])[known]
            scatter = scatter + residual.T @ residual
            freedom = freedom + known.sum() - known.any(axis=1).sum()
    return scatter / freedom if freedom else None


def fit_metric(descriptors: Floats, person: Ints, within_tracks: Floats | None) -> Metric:
    """Centre, and play down the directions in which one person's faces differ: pose, light and blur."""
    dim = descriptors.shape[1]
    centre = descriptors.mean(axis=0)
    total = np.zeros((dim, dim))
    inside = np.zeros((dim, dim))
    means = averaging(person) @ descriptors
    for block in blocks_of(len(person)):
        centred = descriptors[block] - centre
        residual = descriptors[block] - means[person[block]]
        total += centred.T @ centred / len(person)
        inside += residual.T @ residual
    scatters: list[tuple[Floats, float]] = [(np.eye(dim), ROUND_WEIGHT * dim), (inside, len(person) - len(means))]
    if within_tracks is not None:
        scatters.append((within_tracks, WITHIN_TRACK_WEIGHT * dim))
    variance, axes = np.linalg.eigh(sum(weight * each / np.trace(each) for each, weight in scatters if np.trace(each)))
    whitening = axes / np.sqrt(variance)
    # The mean of one or two people is no centre: seen from it, their poses would point all ways like strangers.
    # That case shows in tracks that differ little more than the faces inside one track do.
    spread = np.trace(total)
    blur = 0.0 if within_tracks is None else np.trace(within_tracks)
    if not spread:
        return Metric(centre, whitening, 1.0)
    radius = np.trace(whitening.T @ total @ whitening)
    return Metric(centre, whitening, np.sqrt(radius * max(LEAST_SPREAD * blur / spread - 1, 0.0)))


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
    for_mean, for_spread = (len(together) / (len(together) + usual) for usual in USUAL_PAIRS)
    return Strangers(for_mean * middle, for_spread * (high - low) / 2 + (1 - for_spread) * USUAL_SPREAD)
