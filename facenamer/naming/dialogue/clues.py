"""A clue is a name together with a distribution over whom it means. Every kind of evidence takes this form."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Episode, Show
from facenamer.footage import Ints
from facenamer.naming.dialogue.pointers import PARTS, Chooser, point
from facenamer.naming.dialogue.screen import Cells, Screen, pool_sightings
from facenamer.naming.dialogue.weights import Weights
from facenamer.naming.grouping.linkage import renumber
from facenamer.script import Reference, Script

# Each kind of clue, and the pointer that says whom it means.
KINDS = {
    "tag": "tagged",
    "introduction": "speaker",
    "address": "addressee",
    "talk": "third_person",
    "action": "direction",
}
TAG, INTRODUCTION, ADDRESS, TALK, ACTION = range(len(KINDS))
REFERENCE_KINDS = {Reference.SPEAKER: INTRODUCTION, Reference.ADDRESSEE: ADDRESS, Reference.THIRD_PERSON: TALK}
LIKELIEST = 24  # people kept for each clue
BURST_S = 30.0


@dataclass(frozen=True, eq=False)
class Said:
    """The clues of one episode, as its text gives them."""

    kind: Ints  # [clue]
    row: Ints  # [clue]: a direction for an action, otherwise a line
    line: Ints  # [clue], the line to show for it
    name: list[str]  # [clue]
    trust: Tensor  # [clue], how sure the text is
    burst: Tensor  # [clue], how many of the same kind and name fall around it, itself included


@dataclass(frozen=True, eq=False)
class Pointed:
    """Whom those clues mean, for one way to sort the episode's tracks into people."""

    person: Tensor  # [clue, LIKELIEST]
    chance: Tensor  # [clue, LIKELIEST]
    exposure: Tensor  # [kind, person], the pointers summed over every place where such a clue could have stood
    speaker: Tensor  # [line, person]


@dataclass(frozen=True, eq=False)
class Clues:
    """The clues of a whole show."""

    exposure: Tensor  # [kind, group]
    speakers: dict[int, tuple[Tensor, Tensor]]  # by episode: the speaker [line, person], and each person's group
    kind: Tensor  # [clue]
    name: Tensor  # [clue], an index into Show.names
    episode: Tensor  # [clue]
    line: Tensor  # [clue]
    trust: Tensor  # [clue]
    burst: Tensor  # [clue]
    group: Tensor  # [clue, LIKELIEST]
    chance: Tensor  # [clue, LIKELIEST]


@dataclass
class _Memo:
    """What a new answer from the user leaves unchanged in an episode."""

    cells: Cells
    said: Said
    pointed: dict[tuple[bytes, str], Pointed] = field(default_factory=dict)


def _new_memo(episode: Episode) -> _Memo:
    return _Memo(pool_sightings(episode.footage), read_clues(episode.script))


def read_clues(script: Script) -> Said:
    lines = script.lines
    found = [
        (TAG, row, line.start_s, line.speaker, line.speaker_confidence or 1.0)
        for row, line in enumerate(lines)
        if line.speaker and not line.off_screen
    ]
    found += [
        (REFERENCE_KINDS[mention.reference], mention.line, lines[mention.line].start_s, mention.name, 1.0)
        for mention in script.mentions
        if not lines[mention.line].off_screen
    ]
    found += [
        (ACTION, row, direction.start_s, name, 1 / len(direction.names))
        for row, direction in enumerate(script.directions)
        if not direction.is_heading  # a heading names whose room it is, not who is in it
        for name in direction.names
    ]
    kind, row, time_s, name, trust = map(list, zip(*found, strict=True)) if found else ([], [], [], [], [])
    kinds, rows, times_s = np.array(kind, int), np.array(row, int), np.array(time_s, float)
    chain = np.unique(name, return_inverse=True)[1] * len(KINDS) + kinds
    key = chain * (times_s.max(initial=0) - times_s.min(initial=0) + 3 * BURST_S) + times_s
    burst = np.searchsorted(np.sort(key), key + BURST_S) - np.searchsorted(np.sort(key), key - BURST_S)
    next_line = np.searchsorted([line.start_s for line in lines], times_s).clip(max=len(lines) - 1)
    shown = np.where(kinds == ACTION, next_line, rows)
    return Said(kinds, rows, shown, name, torch.tensor(trust), torch.from_numpy(burst))


def point_clues(said: Said, screen: Screen, script: Script, weights: Weights) -> Pointed:
    pointers = point(screen, script, Chooser(weights))
    chance, exposure = torch.zeros(len(said.kind), max(screen.people, LIKELIEST)), []
    for kind, pointer in enumerate(KINDS.values()):
        mine = torch.from_numpy(said.kind == kind)
        chance[mine, : screen.people] = pointers[pointer][said.row[said.kind == kind]]
        # Any line may hold a mention, but tags and actions stand only where there is a transcript.
        exposure.append(
            said.trust[mine] @ chance[mine, : screen.people] if kind in (TAG, ACTION) else pointers[pointer].sum(0)
        )
    chance, person = chance.topk(LIKELIEST, dim=1)
    return Pointed(person.clamp(max=screen.people - 1), chance, torch.stack(exposure), pointers["speaker"])


def gather_clues(show: Show, group: Ints, weights: Weights) -> Clues:
    """Episodes whose tracks fall into the same people as at the last call are not worked through again."""
    index_of = {name: index for index, name in enumerate(show.names[:-1])}
    exposure = torch.zeros(len(KINDS), int(group.max()) + 1)
    whole, fraction = torch.zeros(0, dtype=torch.long), torch.zeros(0)
    parts = [(whole, whole, whole, whole, fraction, whole, *(each.view(0, LIKELIEST) for each in (whole, fraction)))]
    speakers, fitted = {}, repr([weights[part] for part in PARTS])
    for index, episode in enumerate(show.episodes):
        if not (len(episode.footage.tracks) and episode.script.lines):
            continue
        memo = show.memo.recall(("clues", episode.id), episode, partial(_new_memo, episode))
        person = renumber(group[show.rows(index)])
        if (key := (person.tobytes(), fitted)) not in memo.pointed:
            memo.pointed = {key: point_clues(memo.said, Screen(memo.cells, person), episode.script, weights)}
        said, pointed = memo.said, memo.pointed[key]
        group_of = torch.from_numpy(group[show.rows(index)][np.unique(person, return_index=True)[1]])
        exposure[:, group_of] += pointed.exposure
        speakers[index] = (pointed.speaker, group_of)
        name = torch.tensor([index_of.get(each, -1) for each in said.name], dtype=torch.long)
        kind, line = torch.from_numpy(said.kind), torch.from_numpy(said.line)
        columns = (
            kind,
            name,
            torch.full_like(name, index),
            line,
            said.trust,
            said.burst,
            group_of[pointed.person],
            pointed.chance,
        )
        parts.append(tuple(column[name >= 0] for column in columns))
    return Clues(exposure, speakers, *map(torch.cat, zip(*parts, strict=True)))
