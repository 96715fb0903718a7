"""A show and the user's hints as one multiple-instance problem, with a class for each name."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Hints, Show
from facenamer.naming.mention_bags import Bagging, mention_bags
from facenamer.naming.mil.bags import Bags


@dataclass(frozen=True, eq=False)
class Problem:
    bags: Bags  # its instances are the show's tracks, then the exemplars
    labels: Tensor  # [bag, name]: +1, -1 or 0; all 0 for a name that no mention puts on screen
    known: Tensor  # [name, instance], 1 where the user gave that name
    track_count: int


def build_problem(show: Show, hints: Hints, bagging: Bagging, device: torch.device) -> Problem | None:
    """None when the user names no face, and no name has both a positive and a negative bag."""
    descriptors = show.column("descriptor").astype(np.float32)
    centre, names = descriptors.mean(axis=0), dict(hints.labels)
    if hints.exemplars:
        names |= dict(enumerate(hints.exemplars.name, start=show.track_count))
        descriptors = np.concatenate([descriptors, hints.exemplars.descriptor.astype(np.float32)])
    features = torch.nn.functional.normalize(torch.from_numpy(descriptors - centre), dim=1)
    known = np.zeros((len(show.names), len(features)), dtype=np.float32)
    known[[show.names.index(name) for name in names.values()], list(names)] = 1

    mentioned = mention_bags(show, bagging)
    on_screen = sorted({bag.name for bag in mentioned if bag.is_positive})
    mentioned = [bag for bag in mentioned if bag.name in on_screen]
    members = [bag.rows for bag in mentioned]
    labels = np.zeros((len(mentioned), len(show.names)), dtype=np.float32)
    labels[range(len(mentioned)), [bag.name for bag in mentioned]] = [2 * bag.is_positive - 1 for bag in mentioned]

    # An SVM needs both signs: for a name that nobody speaks about, the bags of other names stand in as negative.
    for name in on_screen:
        if not (labels[:, name] < 0).any():
            own = np.concatenate([bag.rows for bag in mentioned if bag.name == name])
            labels[[not np.isin(bag.rows, own).any() for bag in mentioned], name] = -1

    # A known face is a bag of one, positive for its name and negative for the others.
    members += [np.array([row]) for row in names]
    labels = np.concatenate([labels, (2 * known[:, list(names)].T - 1) * np.isin(range(len(known)), on_screen)])
    labels[:, ~(labels < 0).any(axis=0)] = 0
    if not labels.any() and not names:
        return None
    bags = Bags.indexed(features, [torch.from_numpy(rows) for rows in members]).to(device)
    return Problem(bags, torch.from_numpy(labels).to(device), torch.from_numpy(known).to(device), show.track_count)
