"""Average linkage with penalties for pairs, in memory that does not grow with the square of the points."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from facenamer.footage import Floats, Ints

BLOCK = 640  # the most points that are compared with each other at once


def renumber(labels: Ints) -> Ints:
    """The same partition, numbered from 0 in order of first appearance."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def members(cluster: Ints) -> list[Ints]:
    """The rows of each cluster, for clusters numbered from 0."""
    return np.split(np.argsort(cluster, kind="stable"), np.cumsum(np.bincount(cluster))[:-1])


def averaging(cluster: Ints, weight: Floats | None = None) -> sparse.csr_array:
    """[cluster, point]: the matrix that takes the weighted mean of each cluster's points."""
    weight = np.ones(len(cluster)) if weight is None else weight
    return sparse.csr_array((weight / np.bincount(cluster, weight)[cluster], (cluster, np.arange(len(cluster)))))


def blocks_of(count: int) -> list[Ints]:
    return np.array_split(np.arange(count), -(-count // BLOCK))


def scatter_within(points: Floats, cluster: Ints) -> Floats:
    """[dim, dim]: the summed squares of points [point, dim] about the means of their clusters."""
    if cluster.max() + 1 == len(points):  # each is its own mean
        return np.zeros((points.shape[1],) * 2)
    means = averaging(cluster) @ points
    residuals = (points[block] - means[cluster[block]] for block in blocks_of(len(points)))
    return sum((residual.T @ residual for residual in residuals), np.zeros((points.shape[1],) * 2))


def link(similarity: Floats, threshold: float) -> Ints:
    """[point]: join clusters while the mean similarity [point, point] between them is above the threshold."""
    if len(similarity) < 2:
        return np.zeros(len(similarity), int)
    top = max(similarity.max(), threshold)
    tree = linkage(squareform(top - similarity, checks=False), "average")
    # Cut by hand: fcluster checks the tree for longer than a scene takes to link.
    merged = tree[tree[:, 2] <= top - threshold, :2].astype(int)  # [merge, 2]; merge i makes node `points + i`
    parent = np.arange(len(similarity) + len(merged))
    parent[merged] = parent[len(similarity) :, None].copy()
    return renumber(roots(parent)[: len(similarity)])


def roots(parent: Ints) -> Ints:
    """[node]: the root above each node of a forest, whose roots are their own parents."""
    while (parent != (grandparent := parent[parent])).any():
        parent = grandparent
    return parent


def link_in_blocks(points: Floats, penalty: sparse.csr_array, threshold: float) -> Ints:
    """`link` on the dot products of points [point, dim] less a penalty [point, point].

    The mean dot product between two clusters is the dot product of their means. So each block is linked alone,
    and its clusters stand as points in the next round. A block sends on only its largest clusters, at most half a
    block of them, which bounds the rounds; the rest are people seen once or twice in a crowd.
    """
    cluster = np.arange(len(points))
    active = cluster.copy()
    while True:
        mean = averaging(cluster)[active]
        centres = mean @ points
        penalties = mean @ penalty @ mean.T
        size = np.bincount(cluster)
        joined = np.arange(cluster.max() + 1)
        blocks = blocks_of(len(active))
        sent_on = []
        for block in blocks:
            local = link(centres[block] @ centres[block].T - penalties[block][:, block].toarray(), threshold)
            heads = active[block][np.unique(local, return_index=True)[1]]
            joined[active[block]] = heads[local]
            largest = np.argsort(-np.bincount(local, size[active[block]]), kind="stable")[: BLOCK // 2]
            sent_on.append(heads[np.sort(largest)])
        kept, cluster = np.unique(joined[cluster], return_inverse=True)
        if len(blocks) == 1:
            return renumber(cluster)
        active = np.searchsorted(kept, np.concatenate(sent_on))
