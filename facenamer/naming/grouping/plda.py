"""The odds that two sets of faces show one person: probabilistic linear discriminant analysis, fitted to one show.

In the model's coordinates, a person's true face is y ~ N(0, diag(between)), and the mean of some of their faces is
m ~ N(y, noise · I). For two such means the log likelihood ratio of one person against two is

    log N(m₂; E[y | m₁], Var[y | m₁] + noise₂) − log N(m₂; 0, between + noise₂).

Unlike a cosine, it knows how much each mean is worth, so it can tell two often seen look-alikes apart. Real faces are
not Gaussian and their dimensions are not independent, so it is scaled down, to the same range for any embedder.
"""

from dataclasses import dataclass, replace

import numpy as np

from facenamer.footage import Bools, Floats, Ints
from facenamer.naming.grouping.linkage import averaging, blocks_of, scatter_within
from facenamer.naming.grouping.metric import whitening_of

# Noise is measured in that of a long appearance. The tracks of one appearance differ about as much again.
TRACK_NOISE = 1.0
LOOK_NOISE = 0.2  # no number of appearances averages this away: a season's hair, a disguise, a usual pose
ROUNDNESS = 0.25  # added to the scatter within people, whose mean variance is 1, so that no direction seems exact
OWN_LOOKS = 0.15  # of the variance between people, what is left between look-alikes who fall into one group
LEAST_BETWEEN = 0.1
USUAL_BETWEEN = 2.0  # the variance between people in each dimension; dlib has about 1.7 and FaceNet 2.6
USUAL_MATCH = 0.2  # and what each dimension then adds to the log ratio of a match
TYPICAL_MATCH = 15.0  # the most that the ratio of a typical appearance with its own group is believed to be
SURE_GROUP = 20  # appearances


@dataclass(frozen=True, eq=False)
class Means:
    """Mean faces in the model's coordinates."""

    position: Floats  # [..., dim]
    weight: Floats  # [...], in long appearances

    def __getitem__(self, rows: Ints | tuple[slice | None, ...]) -> "Means":
        return Means(self.position[rows], self.weight[rows])

    @property
    def noise(self) -> Floats:
        """[..., 1]"""
        return LOOK_NOISE + 1 / np.maximum(self.weight, 1e-6)[..., None]

    def pooled(self, cluster: Ints) -> "Means":
        position = averaging(cluster, self.weight).astype(np.float32) @ self.position
        return Means(position, np.bincount(cluster, self.weight).astype(np.float32))

    def sides(self, is_second: Bools) -> tuple["Means", "Means"]:
        """The mean [1] of each side of a cut [member], neither of them empty."""
        both = self.pooled(is_second.astype(int))
        return both[np.array([0])], both[np.array([1])]

    def without(self, part: "Means") -> "Means":
        """What is left of each mean when its part is taken out."""
        weight = np.maximum(self.weight - part.weight, 0)
        shift = (part.weight / np.maximum(weight, 1e-3))[..., None] * (self.position - part.position)
        return Means(self.position + shift, weight)

    def joined(self, part: "Means") -> "Means":
        return self.without(Means(part.position, -part.weight))


@dataclass(frozen=True, eq=False)
class Plda:
    centre: Floats  # [dim]
    projection: Floats  # [dim, dim]
    between: Floats  # [dim]
    scale: float = 1.0

    def means(self, descriptors: Floats, tracks: Ints) -> Means:
        """For appearances with these mean descriptors [appearance, dim] over so many tracks [appearance]."""
        centred = np.subtract(descriptors, self.centre, out=np.empty(descriptors.shape, np.float32))
        position = centred @ self.projection
        return Means(position, (1 / (1 + TRACK_NOISE / tracks)).astype(np.float32))

    def log_ratio(self, one: Means, other: Means) -> Floats:
        """[...], for pairs of means whose shapes broadcast."""
        gain = self.between / (self.between + one.noise)
        if_same = gain * one.noise + other.noise
        if_not = self.between + other.noise
        miss = other.position - gain * one.position
        return self.scale / 2 * (np.log(if_not / if_same) - miss**2 / if_same + other.position**2 / if_not).sum(-1)

    def across_cut(self, members: Means, is_second: Bools) -> float:
        """`log_ratio` between the two sides [member] of a cut, neither of them empty."""
        return self.log_ratio(*members.sides(is_second)).item()

    def two_look_alikes(self, one: Means, other: Means) -> Floats:
        """[...]: the log likelihood ratio that two means are look-alikes' rather than one person's. Shapes broadcast.

        Against strangers, as in `log_ratio`, any two parts of one group would pass for one person.
        """
        square = np.square(other.position - one.position)
        if_one = one.noise + other.noise - 2 * LOOK_NOISE  # both parts have the same looks
        if_two = if_one + 2 * OWN_LOOKS * self.between
        return self.scale / 2 * (square / if_one - square / if_two - np.log(if_two / if_one)).sum(-1)

    def odds_of_second_side(self, members: Means, is_second: Bools) -> Floats:
        """[member]: the log odds of being the second of two look-alikes, by the sides [member] of all the others."""
        first, second = members.sides(is_second)
        first = first.without(Means(members.position, members.weight * ~is_second))
        second = second.without(Means(members.position, members.weight * is_second))
        as_first = self.two_look_alikes(first.joined(members), second)
        as_second = self.two_look_alikes(first, second.joined(members))
        return as_second - as_first + np.log((second.weight + 1) / (first.weight + 1))

    def all_pairs(self, means: Means) -> Floats:
        """[mean, mean]: `log_ratio` as one product of matrices, with the usual noise in place of each mean's own."""
        noise = float(np.median(means.noise))
        total = self.between + noise
        determinant = total**2 - self.between**2
        own = means.position**2 @ (self.between**2 / (total * determinant)) / 2
        shared = (means.position * (self.between / determinant)) @ means.position.T
        return self.scale * (shared - own[:, None] - own + np.log(total**2 / determinant).sum() / 2)

    def at_home(self, members: Means, clusters: Means, cluster: Ints) -> Floats:
        """[member]: `log_ratio` between each member and the rest of its cluster; 0 if there is no rest."""
        blocks = blocks_of(len(cluster))
        return np.concatenate([self.log_ratio(clusters[cluster[b]].without(members[b]), members[b]) for b in blocks])


def fit_plda(descriptors: Floats, tracks: Ints, group: Ints, within_appearances: Floats) -> Plda:
    """From appearances: their descriptors [appearance, dim], their numbers of tracks, and their likely groups.

    `within_appearances` is `scatter_within` of the tracks.
    """
    dim = descriptors.shape[1]
    size = np.bincount(group)
    noise = 1 + TRACK_NOISE / tracks
    centre = descriptors.mean(axis=0)
    within_groups = scatter_within(descriptors, group)
    freedoms = (dim, len(group) - len(size), tracks.sum() - len(tracks))
    scatters = (np.eye(dim), within_groups, within_appearances)
    within = sum(n * dim * each / np.trace(each) for n, each in zip(freedoms, scatters, strict=True) if np.trace(each))
    whitening = whitening_of(within / sum(freedoms) + ROUNDNESS * np.eye(dim))

    # The unit is the variance within groups. Where nobody is seen twice, it is the usual share of all variance.
    people = (averaging(group) @ descriptors - centre) @ whitening
    usual = np.square(people).mean() / (1 + USUAL_BETWEEN)
    measured = np.sum(within_groups @ whitening * whitening) / dim
    unit = np.sqrt(max((measured + usual) / (noise @ (1 - 1 / size[group]) + 1), 1e-30))

    # As if a usual person had been seen along each axis too: a small cast does not span the space of faces.
    axes, spread, _ = np.linalg.svd(people.T / unit, full_matrices=len(people) < dim)
    variance = np.pad(np.square(spread), (0, dim - len(spread))) - np.sum(np.bincount(group, noise) / size**2)
    between = np.maximum((variance + dim * USUAL_BETWEEN) / (len(people) + dim), LEAST_BETWEEN)
    plda = Plda(centre, (whitening @ axes / unit).astype(np.float32), between.astype(np.float32))

    members = plda.means(descriptors, tracks)
    ratios = plda.at_home(members, members.pooled(group), group)
    # A group of two or three is often strangers who met by chance, so its members count for less.
    ratios = np.repeat(ratios, np.minimum(size[group] - 1, SURE_GROUP))
    typical = float(np.median(ratios)) if len(ratios) else dim * USUAL_MATCH
    return replace(plda, scale=TYPICAL_MATCH / max(typical, TYPICAL_MATCH))
