"""`adapt=tracks`: faces of one track are one person, faces seen together are not, and sure names give more pairs.

With s the cosine of two faces and τ a temperature, a face i and another face p of the same person cost

    −log( exp(s_ip / τ) / (exp(s_ip / τ) + Σ_n exp(s_in / τ)) ),

where n runs over the batch's faces that are known to be somebody else. A pair of which nothing is known has no part.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from facenamer.episode import Naming, Show
from facenamer.footage import Bools, Ints
from facenamer.naming.grouping.context import on_screen_together, pair_matrix, track_scenes
from facenamer.naming.grouping.linkage import averaging, renumber
from facenamer.naming.grouping.looks import all_descriptors
from facenamer.naming.grouping.metric import fit_metric, scatter_within_tracks, unit

SURE = 0.5  # the least probability of a name that gives pairs; the less typical faces of a group teach the most
TEMPERATURE = 0.1
NO_NAME = -1
LEFT_OUT = -1e4  # a logit that counts for nothing, and still has a gradient


@dataclass(frozen=True, eq=False)
class Pairs:
    """Who is known to be who."""

    person: Ints  # [track]: one for the named tracks of a group, and one for each other track
    name: Ints  # [person], or NO_NAME
    together: sparse.csr_array  # [person, person], above 0 for two who are on screen at once

    @classmethod
    def of(cls, show: Show, naming: Naming) -> "Pairs":
        """Two groups of one name may be two actors, so they are neither the same nor apart."""
        likeliest = naming.probability.argmax(axis=1)
        is_sure = (naming.probability.max(axis=1) >= SURE) & (likeliest != len(naming.names) - 1)
        person = renumber(np.where(is_sure, naming.group * len(naming.names) + likeliest, -1 - np.arange(len(is_sure))))
        person = _with_doubtful_members(show, naming.group, person, is_sure)
        name = np.full(person.max() + 1, NO_NAME)
        name[person[is_sure]] = likeliest[is_sure]
        return cls(person, name, pair_matrix(person[on_screen_together(show)], len(name)))

    @property
    def has_strangers(self) -> bool:
        """Whether any two faces are known to differ."""
        return sparse.triu(self.together, 1).nnz > 0 or len(set(self.name) - {NO_NAME}) > 1

    def draw(self, size: int, random: np.random.Generator) -> tuple[Ints, dict[str, Tensor]]:
        """About `size` tracks, and the loss's arguments.

        They come in fours: a track twice, another of the same person, and somebody who is seen with that person.
        """
        chance = np.bincount(self.person)[self.person] ** -0.5  # or a lead would fill half of every batch
        track = random.choice(len(chance), size // 4, p=chance / chance.sum())
        person = self.person[track]
        companion = _draw_columns(self.together, person, random, otherwise=random.permutation(person))
        others = _draw_columns(self._tracks, np.concatenate([person, companion]), random)
        tracks = np.concatenate([track, track, others])
        same, apart = self.relations(tracks)
        return tracks, {"same": torch.from_numpy(same), "apart": torch.from_numpy(apart)}

    def relations(self, tracks: Ints) -> tuple[Bools, Bools]:
        """[face, face] each, for a face of each of these tracks: known to be one person, and known to be two."""
        person = self.person[tracks]
        name = self.name[person]
        same = person[:, None] == person
        named_otherwise = (name[:, None] != name) & (name[:, None] != NO_NAME) & (name != NO_NAME)
        apart = named_otherwise | (self.together[person][:, person].toarray() > 0)
        return same & ~np.eye(len(tracks), dtype=bool), apart & ~same

    @cached_property
    def _tracks(self) -> sparse.csr_array:
        """[person, track]"""
        return sparse.csr_array((np.ones(len(self.person)), (self.person, np.arange(len(self.person)))))


def _with_doubtful_members(show: Show, group: Ints, person: Ints, is_sure: Bools) -> Ints:
    """[track]: an unsure track joins its group's sure person, if the group looks most like that person in its scene.

    Left out of the training, a person's odd views would stay as they are while the rest draw together, and part.
    """
    if not is_sure.any():
        return person
    descriptor = all_descriptors(show)
    direction = fit_metric(descriptor, person, scatter_within_tracks(show))(descriptor)
    named, first = np.unique(person[is_sure], return_index=True)
    centre = unit(averaging(person)[named] @ direction)
    appearance = renumber(track_scenes(show) * len(group) + group)
    nearest = (averaging(appearance) @ direction @ centre.T).argmax(axis=1)[appearance]
    joins = ~is_sure & (group == group[is_sure][first][nearest])
    return renumber(np.where(joins, named[nearest], person))


def _draw_columns(table: sparse.csr_array, rows: Ints, random: np.random.Generator, otherwise: Ints | int = 0) -> Ints:
    """For each of the rows, one of the columns that it has."""
    count = np.diff(table.indptr)[rows]
    drawn = np.append(table.indices, 0)[table.indptr[rows] + random.integers(count.clip(min=1))]
    return np.where(count > 0, drawn, otherwise)


class Contrast(nn.Module):
    def forward(self, features: Tensor, same: Tensor, apart: Tensor) -> Tensor:
        """From unit features [face, dim] and masks [face, face]. Each face weighs the same, however many its pairs."""
        logit = features @ features.T / TEMPERATURE
        strangers = logit.masked_fill(~apart, LEFT_OUT).logsumexp(dim=1, keepdim=True)
        cost = nn.functional.softplus(strangers - logit) * same
        return (cost.sum(dim=1) / same.sum(dim=1).clamp(min=1)).mean()
