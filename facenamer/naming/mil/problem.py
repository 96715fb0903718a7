"""A show and the user's hints as one multiple-instance problem, with a class for each name."""

import hashlib
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Hints, Show
from facenamer.footage import Floats
from facenamer.naming.mention_bags import Bagging, MentionBag, mention_bags
from facenamer.naming.mil.bags import Bags


@dataclass(frozen=True, eq=False)
class Problem:
    bags: Bags  # its instances are the show's tracks, then the exemplars
    labels: Tensor  # [bag, name]: +1, -1 or 0; all 0 for a name that no mention puts on screen
    known: Tensor  # [name, instance], 1 where the user gave that name
    track_count: int

    def digest(self) -> str:
        """Of the bags and labels. Features are left out: rounding differs between machines."""
        tables = (self.bags.member, self.bags.filled, self.labels)
        return hashlib.sha256(b"".join(table.cpu().numpy().tobytes() for table in tables)).hexdigest()[:12]


def build_problem(show: Show, hints: Hints, bagging: Bagging, device: torch.device) -> Problem | None:
    """None when the user names no face, and no name has both a positive and a negative bag."""
    descriptors = show.column("descriptor").astype(np.float32)
    centre = descriptors.mean(axis=0)
    known_names = dict(hints.labels)  # by instance
    if hints.exemplars:
        known_names |= dict(enumerate(hints.exemplars.name, start=show.track_count))
        descriptors = np.concatenate([descriptors, hints.exemplars.descriptor.astype(np.float32)])
    features = torch.nn.functional.normalize(torch.from_numpy(descriptors - centre), dim=1)
    known = np.zeros((len(show.names), len(features)), dtype=np.float32)
    known[[show.names.index(name) for name in known_names.values()], list(known_names)] = 1

    mentioned = mention_bags(show, bagging)
    is_on_screen = np.isin(range(len(show.names)), [bag.name for bag in mentioned if bag.is_positive])
    mentioned = [bag for bag in mentioned if is_on_screen[bag.name]]
    # A known face is a bag of one, positive for its name and negative for the others.
    members = [bag.rows for bag in mentioned] + [np.array([row]) for row in known_names]
    known_labels = (2 * known[:, list(known_names)].T - 1) * is_on_screen
    labels = np.concatenate([_mention_labels(mentioned, len(show.names)), known_labels])
    labels[:, ~(labels < 0).any(axis=0)] = 0
    if not labels.any() and not known_names:
        return None
    bags = Bags.indexed(features, [torch.from_numpy(rows) for rows in members]).to(device)
    return Problem(bags, torch.from_numpy(labels).to(device), torch.from_numpy(known).to(device), show.track_count)


def _mention_labels(bags: list[MentionBag], name_count: int) -> Floats:
    """[bag, name]. An SVM needs both signs, so for a name that nobody speaks about, other names' bags are negative."""
    labels = np.zeros((len(bags), name_count), dtype=np.float32)
    for row, bag in enumerate(bags):
        labels[row, bag.name] = 1 if bag.is_positive else -1
    for name in {bag.name for bag in bags}:
        if not (labels[:, name] < 0).any():
            own_tracks = np.concatenate([bag.rows for bag in bags if bag.name == name])
            labels[[not np.isin(bag.rows, own_tracks).any() for bag in bags], name] = -1
    return labels
