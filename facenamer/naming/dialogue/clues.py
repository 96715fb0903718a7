"""The clues of a whole show as tables, each clue with the groups that it points at."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Episode, Show
from facenamer.footage import Ints
from facenamer.naming.dialogue.billing import billing
from facenamer.naming.dialogue.conversation import CHOICES, Conversation
from facenamer.naming.dialogue.evidence import BUILT_IN, Clue, Evidence, Places, at_lines
from facenamer.naming.dialogue.hearing import Heard, hear_lines
from facenamer.naming.dialogue.screen import Screen, pool_sightings
from facenamer.naming.dialogue.spans import SCENE_S
from facenamer.naming.dialogue.speakers import mean_nearby
from facenamer.naming.dialogue.weights import Weights
from facenamer.naming.grouping.linkage import renumber

LIKELIEST = 16  # people kept for each clue


class Table:
    """A dataclass of tensors with a first axis in common."""

    def __getitem__(self, rows: Tensor | slice) -> Self:
        return type(self)(**{each.name: getattr(self, each.name)[rows] for each in fields(self)})  # type: ignore[arg-type]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        names = [each.name for each in fields(cls)]  # type: ignore[arg-type]
        return cls(**{name: torch.cat([getattr(part, name) for part in parts]) for name in names})


@dataclass(frozen=True, eq=False)
class Pointers(Table):
    """A row for each clue or epithet."""

    time_s: Tensor  # [row]
    line: Tensor  # [row]
    group: Tensor  # [row, LIKELIEST]
    chance: Tensor  # [row, LIKELIEST]
    nearby: Tensor  # [row, LIKELIEST], the mean chance over the places of the same scene


@dataclass(frozen=True, eq=False)
class Said(Table):
    """A row for each clue: what the text gives."""

    kind: Tensor  # an index into Clues.kinds
    episode: Tensor
    name: Tensor  # an index into Show.names
    trust: Tensor
    form: Tensor  # equal for equal words that fit several characters; -1 for those that fit one
    fit: Tensor


@dataclass(frozen=True, eq=False)
class Presence(Table):
    """A row for each group in each episode that has lines."""

    episode: Tensor  # [row]
    group: Tensor  # [row]
    exposure: Tensor  # [row, kind], the chances summed over the episode's places


@dataclass(frozen=True, eq=False)
class Speakers:
    chance: Tensor  # [line, person], by the picture and the text
    addressee: Tensor  # [line, person]
    group: Tensor  # [person]
    heard: Heard | None


@dataclass(frozen=True, eq=False)
class Clues:
    kinds: tuple[str, ...]
    names: int
    billing: Tensor  # [name], how much each is expected to be spoken of, by their place in the cast
    groups: int
    said: Said
    pointers: Pointers  # row for row with `said`
    presence: Presence
    places: Tensor  # [episode, kind], how many there are
    epithets: Pointers
    epithet_is_female: Tensor  # [epithet]
    speakers: dict[int, Speakers]  # by episode

    @cached_property
    def base(self) -> Tensor:
        """[group, kind]: the mean chance, over all places of the show, that a clue points at the group."""
        exposure = torch.zeros(self.groups, len(self.kinds)).index_add(0, self.presence.group, self.presence.exposure)
        return exposure / self.places.sum(0).clamp(min=1e-9)

    @cached_property
    def use(self) -> Tensor:
        """[clue]: equal for the clues that one use of a form gives its characters."""
        said = self.said
        use = torch.where(said.form < 0, -1 - torch.arange(len(said.form)), said.form)
        for column in (said.kind, said.episode, self.pointers.line):
            use = (use * (int(column.max()) + 1 if len(column) else 1) + column).unique(return_inverse=True)[1]
        return use


@dataclass(frozen=True, eq=False)
class _EpisodeClues:
    """With the episode's own numbers for its people in place of groups."""

    clues: list[list[Clue]]  # [kind]
    pointers: Pointers
    exposure: Tensor  # [person, kind]
    places: Tensor  # [kind]
    epithets: Pointers
    speaker: Tensor  # [line, person]
    addressee: Tensor  # [line, person]
    heard: Heard | None


def gather_clues(show: Show, group: Ints, weights: Weights, evidence: Sequence[Evidence] = BUILT_IN) -> Clues:
    """Episodes whose tracks fall into the same people as at the last call are not worked through again."""
    name_index = {name: index for index, name in enumerate(show.names[:-1])}
    form_index = {"": -1}
    said = [_said(0, [], name_index, form_index)]
    pointers = [_no_pointers()]
    epithets = [_no_pointers()]
    presence = [Presence(said[0].episode, said[0].episode, torch.zeros(0, len(evidence)))]
    places = torch.zeros(len(show.episodes), len(evidence))
    speakers = {}
    for index, episode in enumerate(show.episodes):
        if not (len(episode.footage.tracks) and episode.script.lines):
            continue
        track_group = group[show.rows(index)]
        person = renumber(track_group)
        inputs = (episode, person.tobytes(), [weights[choice] for choice in CHOICES], tuple(evidence))
        # With the number of people, so that the results before and after a split are both kept.
        subject = ("clues", episode.id, int(person.max()))
        found = show.memo.recall(subject, inputs, partial(_read, episode, person, weights, evidence))
        group_of = torch.from_numpy(track_group[np.unique(person, return_index=True)[1]])
        said.append(_said(index, found.clues, name_index, form_index))
        pointers.append(_at_groups(found.pointers, group_of))
        epithets.append(_at_groups(found.epithets, group_of))
        presence.append(Presence(torch.full_like(group_of, index), group_of, found.exposure))
        places[index] = found.places
        speakers[index] = Speakers(found.speaker, found.addressee, group_of, found.heard)
    all_said = Said.joined(said)
    is_of_cast = all_said.name >= 0
    is_female = [each.female for index in speakers for each in show.episodes[index].script.epithets]
    return Clues(
        kinds=tuple(kind.name for kind in evidence),
        names=len(name_index),
        billing=billing(show.cast),
        groups=int(group.max()) + 1,
        said=all_said[is_of_cast],
        pointers=Pointers.joined(pointers)[is_of_cast],
        presence=Presence.joined(presence),
        places=places,
        epithets=Pointers.joined(epithets),
        epithet_is_female=torch.tensor(is_female, dtype=torch.bool),
        speakers=speakers,
    )


def _read(episode: Episode, person: Ints, weights: Weights, evidence: Sequence[Evidence]) -> _EpisodeClues:
    heard = hear_lines(episode.script.lines, episode.voices) if episode.voices else None
    conversation = Conversation(Screen(pool_sightings(episode.footage), person), episode.script, weights, heard)
    clues = [list(kind.clues(episode)) for kind in evidence]
    places = [kind.places(conversation) for kind in evidence]
    addressed = at_lines(conversation, conversation.addressee)
    return _EpisodeClues(
        clues=clues,
        pointers=Pointers.joined(
            [_point(where, [clue.place for clue in found]) for where, found in zip(places, clues, strict=True)]
        ),
        exposure=torch.stack([where.weight @ where.chance for where in places], dim=1),
        places=torch.stack([where.weight.sum() for where in places]),
        epithets=_point(addressed, [epithet.line for epithet in episode.script.epithets]),
        speaker=conversation.unheard_speaker,
        addressee=conversation.addressee,
        heard=heard,
    )


def _point(places: Places, rows: list[int]) -> Pointers:
    if not rows:
        return _no_pointers()
    index = torch.tensor(rows)
    people = places.chance.shape[1]
    padding = (0, max(LIKELIEST - people, 0))
    chance = torch.nn.functional.pad(places.chance[index], padding)
    nearby = torch.nn.functional.pad(mean_nearby(places.chance, places.time_s, SCENE_S, places.weight)[index], padding)
    person = (chance + nearby).topk(LIKELIEST, dim=1).indices
    return Pointers(
        time_s=places.time_s[index],
        line=places.line[index],
        group=person.clamp(max=people - 1),
        chance=chance.gather(1, person),
        nearby=nearby.gather(1, person),
    )


def _no_pointers() -> Pointers:
    chances = torch.zeros(0, LIKELIEST)
    return Pointers(torch.zeros(0).double(), torch.zeros(0).long(), chances.long(), chances, chances)


def _at_groups(pointers: Pointers, group_of: Tensor) -> Pointers:
    return replace(pointers, group=group_of[pointers.group])


def _said(episode: int, clues: list[list[Clue]], name_index: dict[str, int], form_index: dict[str, int]) -> Said:
    flat = [clue for of_kind in clues for clue in of_kind]
    forms = [form_index.setdefault(clue.form, len(form_index) - 1) for clue in flat]
    return Said(
        kind=torch.tensor([kind for kind, of_kind in enumerate(clues) for _ in of_kind], dtype=torch.long),
        episode=torch.full((len(flat),), episode),
        name=torch.tensor([name_index.get(clue.name, -1) for clue in flat], dtype=torch.long),
        trust=torch.tensor([clue.trust for clue in flat], dtype=torch.float),
        form=torch.tensor(forms, dtype=torch.long),
        fit=torch.tensor([clue.fit for clue in flat], dtype=torch.float),
    )
