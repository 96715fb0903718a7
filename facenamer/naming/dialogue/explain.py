"""What the names say back about the lines: which of them speak for a name, and who speaks each."""

import torch
from torch import Tensor

from facenamer.episode import Reason, Show
from facenamer.naming.dialogue.clues import ADDRESS, INTRODUCTION, TALK, Clues
from facenamer.naming.dialogue.features import shifted
from facenamer.naming.dialogue.scores import Evidence

MOST_REASONS = 12
WEAKEST_REASON = 0.1
# How a mention changes the odds that its bearer speaks this line, and the next one.
ODDS_OF_SPEAKING = {INTRODUCTION: (10.0, 1.0), ADDRESS: (0.03, 1.5), TALK: (0.05, 0.5)}
LEAST_SPEAKER_CHANCE = 0.45


def find_reasons(evidence: Evidence, owner: Tensor, names: tuple[str, ...]) -> dict[str, tuple[Reason, ...]]:
    """For each name that owns a group by `owner` [group], its lines with the highest likelihood ratios."""
    clues = evidence.clues
    chance, base = evidence.held(owner)
    weight = evidence.clue_ratios(chance[:, None], base[clues.name, clues.kind, None])[:, 0]
    reasons = {}
    for name in owner[owner >= 0].unique().tolist():
        (mine,) = torch.where((clues.name == name) & (weight > WEAKEST_REASON))
        mine = mine[weight[mine].argsort(descending=True, stable=True)[: 2 * MOST_REASONS]]
        strongest: dict[tuple[int, int], Reason] = {}
        for episode, line, ratio in zip(*(c[mine].tolist() for c in (clues.episode, clues.line, weight)), strict=True):
            strongest.setdefault((episode, line), Reason(episode, line, ratio))
        reasons[names[name]] = tuple(strongest.values())[:MOST_REASONS]
    return reasons


def find_speakers(show: Show, clues: Clues, probability: Tensor) -> tuple[tuple[str, ...], ...]:
    """[episode][line]: the likeliest speaker by the groups' names [group, name + unknown], or ""."""
    spelling = (*show.names[:-1], "")
    speakers = [("",) * len(episode.script.lines) for episode in show.episodes]
    for index, (speaker, group) in clues.speakers.items():
        chance = speaker @ probability[group]
        for kind, (now, following) in ODDS_OF_SPEAKING.items():
            mine = (clues.episode == index) & (clues.kind == kind)
            named = torch.zeros_like(chance).index_put((clues.line[mine], clues.name[mine]), torch.tensor(1.0))
            chance *= (1 + (now - 1) * named) * (1 + (following - 1) * shifted(named, 1))
        sure, best = (chance / (chance.sum(1, keepdim=True) + 1 - speaker.sum(1, keepdim=True))).max(1)
        speakers[index] = tuple(spelling[name] for name in best.masked_fill(sure < LEAST_SPEAKER_CHANCE, -1).tolist())
    return tuple(speakers)
