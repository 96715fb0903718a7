"""What the names say back about the lines: which of them speak for a name, and who speaks each."""

import torch
from torch import Tensor

from facenamer.episode import Reason, Show
from facenamer.naming.dialogue.evidence import ADDRESS, INTRODUCTION, TALK
from facenamer.naming.dialogue.likelihood import NOBODY, Likelihood
from facenamer.naming.dialogue.reach import held_reach

MOST_REASONS = 12
WEAKEST_REASON = 0.1
# How a mention changes the odds that its bearer speaks that line: people seldom say their own name but to give it.
ODDS_OF_SPEAKING = {INTRODUCTION: 10.0, ADDRESS: 0.03, TALK: 0.05}
LEAST_SPEAKER_CHANCE = 0.5


def find_reasons(likelihood: Likelihood, of_group: Tensor, names: tuple[str, ...]) -> dict[str, tuple[Reason, ...]]:
    """For each name that is some group's likeliest, its lines with the highest likelihood ratios."""
    clues, said = likelihood.clues, likelihood.clues.said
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


def find_speakers(show: Show, likelihood: Likelihood, of_group: Tensor) -> tuple[tuple[str, ...], ...]:
    """[episode][line]: the likeliest speaker by the groups' names [group, name + unknown], or ""."""
    clues, said = likelihood.clues, likelihood.clues.said
    odds = torch.tensor([ODDS_OF_SPEAKING.get(kind, 1.0) for kind in range(len(clues.kinds))])
    log_odds = likelihood.size * odds.log()[said.kind]
    spelling = (*show.names[:-1], "")
    speakers = [("",) * len(episode.script.lines) for episode in show.episodes]
    for index, speaker in clues.speakers.items():
        chance = speaker.chance @ of_group[speaker.group]
        here = said.episode == index
        chance *= (
            torch.zeros_like(chance)
            .index_put_((clues.pointers.line[here], said.name[here]), log_odds[here], True)
            .exp()
        )
        unseen = 1 - speaker.chance.sum(1, keepdim=True)
        sure, best = (chance / (chance.sum(1, keepdim=True) + unseen)).max(1)
        speakers[index] = tuple(spelling[name] for name in best.masked_fill(sure < LEAST_SPEAKER_CHANCE, -1).tolist())
    return tuple(speakers)
