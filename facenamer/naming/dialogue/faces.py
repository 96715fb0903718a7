"""What faces alone say: which group an appearance may really belong to, and whom a group resembles."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Exemplars
from facenamer.footage import Floats
from facenamer.naming.dialogue.weights import Weights
from facenamer.naming.grouping.linkage import averaging, link, members
from facenamer.naming.grouping.looks import Grouping
from facenamer.naming.grouping.metric import fit_metric, measure_strangers

LARGEST_GROUPS = 256  # that an appearance is compared with, besides its own
RIVALS = 3
# The log likelihood ratio of a known face rises this fast with each standard deviation above strangers' likeness.
RESEMBLANCE_SLOPE = 4.0
RESEMBLANCE_LEAD = 0.3  # below the grouping's threshold, because a known face is expected to appear
RESEMBLANCE_RANGE = (-4.0, 14.0)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each appearance, its own group and then the others that it looks most like."""

    group: Tensor  # [appearance, 1 + rival]
    deviations: Tensor  # likeness above strangers', to the group's other appearances
    size: Tensor  # how many other appearances that is; 0 also for a group that it is seen beside


def find_neighbours(grouping: Grouping) -> Neighbours:
    own, direction = grouping.appearance_group, grouping.appearance_direction
    size = np.bincount(own)
    largest = np.argsort(-size, kind="stable")[:LARGEST_GROUPS]
    likeness = direction @ grouping.group_direction[largest].T
    likeness[own[:, None] == largest] = -2
    column = np.full(len(size), -1)
    column[largest] = np.arange(len(largest))
    one, other = np.concatenate([grouping.appearances_together, grouping.appearances_together[:, ::-1]]).T
    listed = column[own[other]] >= 0
    likeness[one[listed], column[own[other[listed]]]] = -2
    best, rival = (each.numpy() for each in torch.from_numpy(likeness).topk(min(RIVALS, len(largest)), dim=1))
    at_home = np.einsum("ad,ad->a", direction, grouping.group_direction[own] * size[own, None] - direction)
    at_home /= np.maximum(size[own] - 1, 1)
    return Neighbours(
        torch.from_numpy(np.column_stack([own, largest[rival]])),
        torch.from_numpy(grouping.strangers.deviations(np.column_stack([at_home, best]))).float(),
        torch.from_numpy(np.column_stack([size[own] - 1, size[largest[rival]] * (best > -2)])).float(),
    )


def blend(neighbours: Neighbours, probability: Tensor, weights: Weights) -> Tensor:
    """[appearance, name + unknown]: the groups' probabilities [group, name + unknown], by how well each one fits."""
    table, size = weights["membership"], neighbours.size
    logit = table["alike"] * (neighbours.deviations - table["alike_from"]) + table["size"] * size.clamp(min=1).log()
    logit = logit + table["own"] * (torch.arange(size.shape[1]) == 0)
    fits = torch.nn.functional.pad(logit.masked_fill(size == 0, -1e4), (0, 1)).softmax(1)
    # The last chance is that it is nobody else's face: then its own evidence holds, if it stands alone.
    stranger = torch.eye(probability.shape[1])[-1]
    alone = torch.where(size[:, :1] == 0, probability[neighbours.group[:, 0]], stranger)
    return torch.einsum("ak,akn->an", fits[:, :-1], probability[neighbours.group]) + fits[:, -1:] * alone


def resemblance(grouping: Grouping, exemplars: Exemplars | None, names: tuple[str, ...], threshold: float) -> Floats:
    """[name, group]: log likelihood ratios that a group is the person of a name's exemplars; 0 without any."""
    ratios = np.zeros((len(names), grouping.count))
    if exemplars is None or not exemplars.name:
        return ratios[:-1]
    known, person = np.unique([names.index(name) for name in exemplars.name], return_inverse=True)
    # Exemplars share in the metric, because a short clip alone has too few faces to fit one.
    own, unknown = grouping.appearance_group, known[person] == len(names) - 1
    everyone = np.concatenate([own, grouping.count + np.where(unknown, len(known) + np.arange(len(person)), person)])
    descriptors = np.concatenate([grouping.appearance_descriptor, exemplars.descriptor])
    directions = fit_metric(descriptors, np.unique(everyone, return_inverse=True)[1], grouping.within_tracks)(
        descriptors
    )
    strangers = measure_strangers(directions, grouping.appearances_together)
    groups, shown = averaging(own) @ directions[: len(own)], directions[len(own) :]
    for name, rows in zip(known, members(person), strict=True):
        look = link(shown[rows] @ shown[rows].T, strangers.at(threshold))  # one name may have several faces
        deviations = strangers.deviations(averaging(look) @ shown[rows] @ groups.T)
        each = (
            RESEMBLANCE_SLOPE * (deviations - threshold + RESEMBLANCE_LEAD)
            + np.log(np.bincount(look) / len(look))[:, None]
        )
        ratios[name] = np.logaddexp.reduce(each)
    if unknown.any():
        ratios[known] -= np.logaddexp(ratios[-1], 0)
    return ratios[:-1].clip(*RESEMBLANCE_RANGE)
