"""A measure of likeness fitted to one show, which is the same for any shift, rotation or scale of the descriptors."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dtrtri

from facenamer.episode import Show
from facenamer.footage import Floats, Ints
from facenamer.naming.grouping.linkage import blocks_of, scatter_within

# What a round scatter, and the scatter inside tracks, weigh against that inside people: observations a dimension.
ROUND_WEIGHT = 1.5
WITHIN_TRACK_WEIGHT = 1.0
LEAST_SPREAD = 2.0  # of many people's faces, over that inside a track
MOST_SAMPLED = 400  # faces, from which the centre and the types are found
CENTRING_ROUNDS = 2
STRANGERS_QUANTILE = 0.8  # of the distances between faces, which is one between two people even beside a lead
TYPE_DAMPING = 1.0  # more would split one person by pose
USUAL_SPREAD = 0.17  # of the centred cosine between strangers; it stands in where few are seen together
USUAL_PAIRS = (10, 40)  # what a mean of 0 and that spread weigh; a spread takes more pairs to measure


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def whitening_of(covariance: Floats) -> Floats:
    """[dim, dim]: points times this have the identity for their covariance."""
    inverse, _ = dtrtri(np.linalg.cholesky(covariance), lower=True)
    return inverse.T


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


def fit_metric(descriptors: Floats, person: Ints, within_tracks: Floats | None, stranger_pairs: int = 0) -> Metric:
    """Play down the directions in which one person's faces differ (pose, light and blur), and centre on the cast.

    Types are played down too, as far as there are `stranger_pairs` to measure what likeness that leaves to strangers.
    """
    dim = descriptors.shape[1]
    inside = scatter_within(descriptors, person)
    freedom = len(person) - person.max() - 1
    scatters: list[tuple[Floats, float]] = [(np.eye(dim), ROUND_WEIGHT * dim), (inside, freedom)]
    if within_tracks is not None:
        scatters.append((within_tracks, WITHIN_TRACK_WEIGHT * dim))
    weighted = [weight * each / np.trace(each) for each, weight in scatters if np.trace(each)]
    whitening = whitening_of(np.sum(weighted, axis=0))

    sample = descriptors[np.linspace(0, len(person) - 1, min(len(person), MOST_SAMPLED)).astype(int)]
    centred = sample - sample.mean(axis=0)
    spread = np.square(centred).sum(axis=1).mean()
    if not spread:
        return Metric(sample[0], whitening, 1.0)
    # The mean of one or two people is no centre: seen from it, their poses would point all ways like strangers.
    # That case shows in tracks that differ little more than the faces inside one track do.
    blur = 0.0 if within_tracks is None else np.trace(within_tracks)
    points = centred @ whitening
    offset = np.sqrt(np.square(points).sum(axis=1).mean() * max(LEAST_SPREAD * blur / spread - 1, 0.0))
    share = _shares_by_person(points, offset)
    if stranger_pairs:
        deviations = (points - share @ points) * np.sqrt(share)[:, None]
        damping = TYPE_DAMPING * stranger_pairs / (stranger_pairs + USUAL_PAIRS[1])
        whitening = _with_types_played_down(whitening, deviations, damping)
    return Metric(share @ sample, whitening, offset)


def _shares_by_person(points: Floats, offset: float) -> Floats:
    """[point], summing to 1, and small for points [point, dim] that have many like them.

    The plain mean of a show lies near its lead. Seen from there the lead's faces scatter, and all others look alike.
    """
    products = points @ points.T
    least = 1e-9 * products.diagonal().mean()
    # Cosines need a centre, and would keep one that starts on the lead. So the first round goes by distance.
    square_distance = products.diagonal() + products.diagonal()[:, None] - 2 * products
    of_strangers = np.quantile(square_distance, STRANGERS_QUANTILE) + 2 * offset**2 + least
    share = _against_numbers(1 - square_distance / of_strangers)
    for _ in range(CENTRING_ROUNDS):
        with_centre = products @ share
        centred = products - with_centre - with_centre[:, None] + (share @ with_centre + offset**2)
        length = np.sqrt(np.maximum(centred.diagonal(), least))
        share = _against_numbers(centred / length / length[:, None])
    return share


def _against_numbers(likeness: Floats) -> Floats:
    """[point], summing to 1, from likeness [point, point] that is 0 for strangers and at most 1."""
    share = 1 / np.square(np.maximum(likeness, 0)).sum(axis=1).clip(min=1)
    return share / share.sum()


def _with_types_played_down(whitening: Floats, deviations: Floats, damping: float) -> Floats:
    """People differ most by type: sex, age and colour. In those directions, two strangers of one type agree.

    `deviations` [point, dim] have their covariance. An axis of variance v shrinks by √(1 + damping · v / mean v).
    """
    _, spread, axes = np.linalg.svd(deviations, full_matrices=False)
    variance = np.square(spread)
    shrink = 1 / np.sqrt(1 + damping * variance / np.average(variance, weights=variance))
    return whitening + (whitening @ axes.T * (shrink - 1)) @ axes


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
