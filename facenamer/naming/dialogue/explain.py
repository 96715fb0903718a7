"""What the names say back about the lines: which of them speak for a name."""

import torch
from torch import Tensor

from facenamer.episode import Reason
from facenamer.naming.dialogue.likelihood import NOBODY, Likelihood
from facenamer.naming.dialogue.reach import held_reach

MOST_REASONS = 12
WEAKEST_REASON = 0.1


def find_reasons(likelihood: Likelihood, of_group: Tensor, names: tuple[str, ...]) -> dict[str, tuple[Reason, ...]]:
    """For each name that is some group's likeliest, its lines with the highest likelihood ratios."""
    clues = likelihood.clues
    said = likelihood.clues.said
    best = of_group.argmax(1)
    owner = best.masked_fill(best == clues.names, NOBODY)
    held = held_reach(clues, owner)
    weight = likelihood.size * likelihood.ratio(held.chance, held.show[said.name, :, said.kind])[:, 0].log()
    reasons = {}
    for name in owner[owner >= 0].unique().tolist():
        (mine,) = torch.where((said.name == name) & (weight > WEAKEST_REASON))
        mine = mine[weight[mine].argsort(descending=True, stable=True)[: 2 * MOST_REASONS]]
        columns = (column[mine].tolist() for column in (said.episode, clues.pointers.line, weight, said.kind))
        strongest: dict[tuple[int, int], Reason] = {}
        for episode, line, ratio, kind in zip(*columns, strict=True):
            strongest.setdefault((episode, line), Reason(episode, line, ratio, clues.kinds[kind]))
        reasons[names[name]] = tuple(strongest.values())[:MOST_REASONS]
    return reasons
