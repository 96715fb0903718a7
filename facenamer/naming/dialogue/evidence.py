"""The kinds of evidence. Each finds clues in an episode, and says at whom they would point.

A clue is a name, a place and a trust. A place is anywhere that such a clue could have stood, with a distribution over
the people whom it would mean. The model compares where a name's clues do stand with all those places.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

from facenamer.episode import Episode
from facenamer.naming.dialogue.conversation import Conversation
from facenamer.script import Reference, Script

LEAST_TRUST = 0.02
TRANSCRIBED_SHARE = 0.4  # of the lines. A transcript tags nearly all, and subtitles for the deaf few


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


def _is_transcribed(script: Script) -> bool:
    return sum(bool(line.speaker) for line in script.lines) >= TRANSCRIBED_SHARE * len(script.lines)


def _tags(script: Script) -> Iterator[Clue]:
    for row, line in enumerate(script.lines):
        if line.speaker and not line.off_screen:
            yield Clue(row, line.speaker, line.speaker_confidence or 1.0)


def _nowhere(conversation: Conversation) -> Places:
    """For a kind that the episode lacks, whose chances then need not be worked out."""
    return at_lines(conversation, conversation.speaker, torch.zeros(len(conversation.script.lines)))


class SpeakerTags:
    """A transcript says who speaks, or subtitles do on most lines."""

    name = "speaks"

    def clues(self, episode: Episode) -> Iterable[Clue]:
        return _tags(episode.script) if _is_transcribed(episode.script) else ()

    def places(self, conversation: Conversation) -> Places:
        script = conversation.script
        if not _is_transcribed(script):
            return _nowhere(conversation)
        is_tagged = torch.tensor([bool(line.speaker) and not line.off_screen for line in script.lines])
        # The lines around are clues of their own. Through the turns, their pictures would count a second time.
        return at_lines(conversation, conversation.speaker_without_turns, is_tagged.float())


class FewTags:
    """Subtitles for the deaf say who speaks where that is not plain to see."""

    name = "is tagged"

    def clues(self, episode: Episode) -> list[Clue]:
        return self.of(episode.script)

    def places(self, conversation: Conversation) -> Places:
        if not self.of(conversation.script):
            return _nowhere(conversation)
        return at_lines(conversation, conversation.chance("tagged"))

    @staticmethod
    def of(script: Script) -> list[Clue]:
        """A tag that runs on over several lines is one clue."""
        tags = [] if _is_transcribed(script) else _tags(script)
        return [tag for tag in tags if not tag.place or script.lines[tag.place - 1].speaker != tag.name]


class Mentions:
    """A name is said."""

    reference: Reference

    def clues(self, episode: Episode) -> Iterator[Clue]:
        for mention in (*episode.script.mentions, *episode.script.outsider_mentions):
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


BUILT_IN: tuple[Evidence, ...] = (SpeakerTags(), Introductions(), Addresses(), Talk(), Actions(), FewTags())
TAG, INTRODUCTION, ADDRESS, TALK, ACTION, FEW_TAGS = range(len(BUILT_IN))
