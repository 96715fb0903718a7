"""Taking look-alikes out of each other's groups.

Linkage by cosine ties a person's poses together, and in a large cast also people who merely look alike. So each group
is broken into fragments that are surely one person, and every fragment joins the larger one that it most likely is.
"""

import numpy as np
from scipy import sparse

from facenamer.footage import Floats, Ints
from facenamer.naming.grouping.linkage import blocks_of, link, members, renumber, roots
from facenamer.naming.grouping.plda import Means, Plda

# Log likelihood ratios
ONE_FRAGMENT = 3.0  # the mean between two sets of appearances, above which they stay together
STAY = -1.0  # a fragment needs this to rejoin its own group, for which pose and clothes have spoken too
MOVE = 8.0  # and this to join another

RIVALS = 3
LARGEST = 256  # clusters that others are compared with
JOINING_ROUNDS = 3


def refine(plda: Plda, appearances: Means, group: Ints, apart: sparse.csr_array) -> Ints:
    """[appearance]: better groups. `apart` [appearance, appearance] marks those that are on screen together."""
    cluster: Ints = np.arange(len(group))
    for rows in members(group):
        for block in blocks_of(len(rows)) if len(rows) > 1 else ():
            part = rows[block]
            local = link(plda.all_pairs(appearances[part]), ONE_FRAGMENT)
            cluster[part] = part[np.unique(local, return_index=True)[1]][local]
    cluster = renumber(cluster)
    for _ in range(JOINING_ROUNDS):
        cluster = renumber(_join(plda, appearances, cluster, group, apart)[cluster])
    return cluster


def _join(plda: Plda, appearances: Means, cluster: Ints, group: Ints, apart: sparse.csr_array) -> Ints:
    """[cluster]: the cluster that each becomes part of."""
    means = appearances.pooled(cluster)
    count = len(means.weight)
    by_size = np.argsort(-means.weight, kind="stable")
    rank = np.argsort(by_size)
    origin = group[np.unique(cluster, return_index=True)[1]]
    head = np.full(group.max() + 1, -1)
    head[origin[by_size[::-1]]] = by_size[::-1]
    candidate = np.column_stack([head[origin], closest(plda, means, means, np.arange(count))])
    ratio = log_ratios(plda, means, means, candidate)
    same_origin = origin[candidate] == origin[:, None]
    margin = ratio - np.where(same_origin, STAY, MOVE)
    barred = (rank[candidate] >= rank[:, None]) | (seen_together(apart, cluster, cluster, candidate) & ~same_origin)
    margin[barred] = -np.inf
    target = np.where(margin.max(axis=1) > 0, candidate[np.arange(count), margin.argmax(axis=1)], np.arange(count))
    return roots(target)


def closest(plda: Plda, members: Means, clusters: Means, own: Ints) -> Ints:
    """[member, rival]: the large clusters that each looks most like, besides its `own` while there are others."""
    largest = np.argsort(-clusters.weight, kind="stable")[:LARGEST]
    centres = clusters.position[largest] * plda.between / (plda.between + clusters.noise[largest])
    nearness = members.position @ centres.T - np.square(centres).sum(axis=1) / 2
    nearness[own[:, None] == largest] = -np.inf
    rivals = min(RIVALS, len(largest))
    return largest[np.argpartition(-nearness, rivals - 1, axis=1)[:, :rivals]]


def log_ratios(plda: Plda, members: Means, clusters: Means, candidate: Ints) -> Floats:
    """[member, candidate], for the clusters `candidate` [member, candidate]."""
    blocks = blocks_of(len(candidate))
    return np.concatenate([plda.log_ratio(clusters[candidate[b]], members[b][:, None]) for b in blocks])


def seen_together(apart: sparse.csr_array, member: Ints, cluster: Ints, candidate: Ints) -> np.ndarray:
    """[member, candidate], where `member` and `cluster` [appearance] say what each appearance is part of."""
    one, other = apart.nonzero()
    count = cluster.max() + 1
    return np.isin(np.arange(len(candidate))[:, None] * count + candidate, member[one] * count + cluster[other])
