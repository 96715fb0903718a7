"""Faces as discrete features: binned descriptors (section 5.1.2), or the one feature "which cluster" (5.1.1)."""

from dataclasses import dataclass

import torch
from torch import Tensor

from facenamer.support.rows import evenly

MOST_CLUSTERED = 3000  # faces; the others join the cluster that they are most like, so that memory stays linear
MOST_CLUSTERS = 400
LEAST_INDEPENDENT = 16  # features; among very few people all of them correlate, and it is no redundancy


@dataclass(frozen=True, eq=False)
class Appearance:
    """What faces are told apart by. A part with no weight is absent."""

    face: Tensor  # [face, dim], centred and of length 1
    clothing: Tensor | None = None  # [face, bin], NaN where not seen
    face_weight: float = 1.0  # γ of equation 2


@dataclass(frozen=True, eq=False)
class Codes:
    one_hot: Tensor  # [face, feature, value]; a feature that was not seen has no value set
    weight: Tensor  # [feature], the power to which its probability is raised


def bin_features(values: Tensor, bins: int, weight: float | None = None) -> Codes:
    """Cut each feature of values [face, feature] into equally full bins. Rows with a NaN were not seen.

    Naive Bayes counts correlated features as fresh evidence. Without a `weight`, D features with correlations R
    count as D² / ΣR² independent ones, which is D when they are uncorrelated.
    """
    is_seen = ~values.isnan().any(dim=1)
    ordered = values[is_seen].sort(dim=0).values
    varies = (ordered[-1:] > ordered[:1]).any(dim=0)
    if not varies.any():
        return Codes(values.new_zeros(len(values), 0, bins), values.new_zeros(0))
    values = values[:, varies]
    ordered = ordered[:, varies]
    # Equal values share a bin; the zeros of a histogram get one to themselves.
    edges = ordered[(torch.arange(1, bins, device=values.device) * len(ordered) - 1) // bins].T
    value = (values[:, :, None] > edges).sum(dim=2, keepdim=True)
    one_hot = ((value == torch.arange(bins, device=values.device)) & is_seen[:, None, None]).to(values.dtype)
    if weight is None:
        features = values.shape[1]
        independent = features**2 / float(torch.corrcoef(values[is_seen].T).nan_to_num(0.0).square().sum().clamp(min=1))
        weight = min(max(independent, LEAST_INDEPENDENT) / features, 1.0)
    return Codes(one_hot, values.new_full(values.shape[1:], weight))


def binned_codes(appearance: Appearance, bins: int, weight: float | None) -> Codes:
    """With both parts, γ = 0.5 counts each in full, and more of one is less of the other."""
    parts = [(appearance.face, appearance.face_weight), (appearance.clothing, 1 - appearance.face_weight)]
    binned = [(bin_features(values, bins, weight), share) for values, share in parts if values is not None and share]
    return Codes(
        torch.cat([codes.one_hot for codes, _ in binned], dim=1),
        torch.cat([codes.weight * share * len(binned) for codes, share in binned]),
    )


def similarity(appearance: Appearance, rows: Tensor, columns: Tensor) -> Tensor:
    """[row, column], equations 1 and 2. σ is the greatest distance among the columns' clothes."""
    faces = appearance.face[rows] @ appearance.face[columns].T
    if appearance.clothing is None:
        return faces
    among = _squared_distances(appearance.clothing[columns], appearance.clothing[columns])
    sigma_squared = among.nan_to_num(0.0).max().clamp(min=1e-12)
    clothes = (-_squared_distances(appearance.clothing[rows], appearance.clothing[columns]) / sigma_squared).exp()
    # Clothes that are out of the picture speak neither for a pair nor against it.
    typical = (-among / sigma_squared).exp().nanmean().nan_to_num(0.0)
    clothes = torch.where(clothes.isnan(), typical, clothes)
    return appearance.face_weight * faces + (1 - appearance.face_weight) * clothes


def _squared_distances(a: Tensor, b: Tensor) -> Tensor:
    return (a.square().sum(dim=1, keepdim=True) + b.square().sum(dim=1) - 2 * a @ b.T).clamp(min=0)


def cluster_faces(appearance: Appearance, threshold: float) -> Tensor:
    """[face]: group-average clusters, joined down to `threshold` standard deviations over the mean similarity."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    every = torch.arange(len(appearance.face), device=appearance.face.device)
    if len(every) < 2:
        return every
    core = every[evenly(len(every), MOST_CLUSTERED)]
    distance = squareform((1 - similarity(appearance, core, core)).clamp(min=0).cpu().numpy(), checks=False)
    tree = linkage(distance, "average")
    height = max([distance.mean() - threshold * distance.std(), *tree[-MOST_CLUSTERS : -MOST_CLUSTERS + 1, 2]])
    core_cluster = torch.as_tensor(fcluster(tree, height, "distance") - 1, dtype=torch.long, device=every.device)
    if len(core) == len(every):
        return core_cluster
    members = torch.nn.functional.one_hot(core_cluster).to(appearance.face.dtype)
    shares = members / members.sum(dim=0)
    nearest = [(similarity(appearance, rows, core) @ shares).argmax(dim=1) for rows in every.split(MOST_CLUSTERED)]
    return torch.cat(nearest).index_copy(0, core, core_cluster)


def cluster_codes(appearance: Appearance, threshold: float) -> Codes:
    cluster = cluster_faces(appearance, threshold)
    is_member = cluster[:, None, None] == torch.arange(int(cluster.max()) + 1, device=cluster.device)
    return Codes(is_member.to(appearance.face.dtype), appearance.face.new_ones(1))
