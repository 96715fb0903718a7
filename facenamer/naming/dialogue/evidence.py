"""The kinds of evidence. Each finds clues in an episode, and says at whom they would point.

A clue is a name, a place and a trust. A place is anywhere that such a clue could have stood, with a distribution over
the people whom it would mean. The model compares where a name's clues do stand with all those places.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import Episode
from facenamer.naming.dialogue.conversation import Conversation
from facenamer.script import Reference

LEAST_TRUST = 0.02
# Subtitles for the deaf tag few lines, mostly of speakers who cannot be seen; a transcript tags nearly all.
TAGGED_SHARES = (0.3, 0.6)
UNSEEN_ODDS = (30.0, 1.0)  # how much likelier a tag is for an unseen speaker, at each of those shares


@dataclass(frozen=True)
class Clue:
    place: int  # a row of the kind's Places
    name: str  # of the cast
    trust: float = 1.0  # the probability that this is such a clue at all
    # Words that fit several characters give a clue for each, with one place and form. The model shares out the trust.
    form: str = ""
    fit: float = 1.0  # the probability that the form means this character, by its words alone


@dataclass(frozen=True, eq=False)
class Places:
    time_s: Tensor  # [place], never falling
    line: Tensor  # [place], the line to show for it
    weight: Tensor  # [place]: 1, or less where a clue could hardly have stood
    chance: Tensor  # [place, person]; what a row lacks of 1 is the chance of somebody who is never seen


class Evidence(Protocol):
    @property
    def name(self) -> str:
        """The kind of a report's reason, and the key of its weights. Without fitted ones it gets neutral weights."""

    def clues(self, episode: Episode) -> Iterable[Clue]: ...

    def places(self, conversation: Conversation) -> Places: ...


def at_lines(conversation: Conversation, chance: Tensor, weight: Tensor | None = None) -> Places:
    """Places that are the episode's lines."""
    weight = torch.ones(len(chance)) if weight is None else weight
    return Places(conversation.turns.time_s, torch.arange(len(chance)), weight, chance)


class SpeakerTags:
    """A transcript or a subtitle says who speaks."""

    name = "speaks"

    def clues(self, episode: Episode) -> Iterator[Clue]:
        for row, line in enumerate(episode.script.lines):
            if line.speaker and not line.off_screen:
                yield Clue(row, line.speaker, line.speaker_confidence or 1.0)

    def places(self, conversation: Conversation) -> Places:
        lines, spans = conversation.script.lines, conversation.spans
        is_tagged = torch.tensor([bool(line.speaker) and not line.off_screen for line in lines])
        if not is_tagged.any():  # no place then has weight, so the lines need not be listened to a second time
            return at_lines(conversation, conversation.speaker, is_tagged.float())
        # The lines around are clues of their own. Through the turns, their pictures would count a second time.
        speaker = conversation.speaker_without_turns
        odds = float(np.interp(np.mean([bool(line.speaker) for line in lines]), TAGGED_SHARES, UNSEEN_ODDS))
        seen = torch.zeros_like(speaker).scatter(1, spans.person, (3 * spans.during["seen"]).clamp(max=1))
        chance = speaker * (seen + odds * (1 - seen))
        chance = chance / (chance.sum(1, keepdim=True) + odds * (1 - speaker.sum(1, keepdim=True)))
        return at_lines(conversation, chance, is_tagged.float())


class Mentions:
    """A name is said."""

    reference: Reference

    def clues(self, episode: Episode) -> Iterator[Clue]:
        for mention in episode.script.mentions:
            chances = mention.reference_probability
            trust = chances[self.reference - 1] if chances else float(mention.reference == self.reference)
            if trust >= LEAST_TRUST and not episode.script.lines[mention.line].off_screen:
                form = mention.form if len(mention.meanings) > 1 else ""
                for name, fit in mention.meanings if form else [(mention.name, 1.0)]:
                    yield Clue(mention.line, name, trust, form, fit)


class Introductions(Mentions):
    name = "introduces"
    reference = Reference.SPEAKER

    def places(self, conversation: Conversation) -> Places:
        return at_lines(conversation, conversation.speaker)


class Addresses(Mentions):
    name = "addressed"
    reference = Reference.ADDRESSEE

    def places(self, conversation: Conversation) -> Places:
        return at_lines(conversation, conversation.addressee)


class Talk(Mentions):
    name = "talked about"
    reference = Reference.THIRD_PERSON

    def places(self, conversation: Conversation) -> Places:
        return at_lines(conversation, conversation.chance("subject"))


class Actions:
    """A stage direction names somebody. A heading does not count: it says whose room it is, not who is in it."""

    name = "acts"

    def clues(self, episode: Episode) -> Iterator[Clue]:
        for row, direction in enumerate(episode.script.directions):
            for name in () if direction.is_heading else direction.names:
                yield Clue(row, name, 1 / len(direction.names))

    def places(self, conversation: Conversation) -> Places:
        time_s = conversation.direction_spans.start_s.cummax(0).values
        line_s = conversation.turns.time_s
        line = torch.searchsorted(line_s, time_s).clamp(max=len(line_s) - 1)
        weight = torch.tensor(
            [float(bool(each.names) and not each.is_heading) for each in conversation.script.directions]
        )
        return Places(time_s, line, weight, conversation.chance("actor"))


BUILT_IN: tuple[Evidence, ...] = (SpeakerTags(), Introductions(), Addresses(), Talk(), Actions())
TAG, INTRODUCTION, ADDRESS, TALK, ACTION = range(len(BUILT_IN))
