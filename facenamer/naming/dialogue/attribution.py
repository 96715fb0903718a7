"""Who speaks each line and to whom, by name, once the faces have theirs.

The faces, the tags and the names that a line says give it a prior over the cast. Then each character's voice is learnt
from the lines of the whole show, so a character who is tagged or seen speaking once is known wherever else they speak.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from facenamer.episode import KnownVoices, Show, Turn
from facenamer.naming.dialogue.clues import Speakers
from facenamer.naming.dialogue.evidence import ADDRESS, INTRODUCTION, TALK
from facenamer.naming.dialogue.likelihood import Likelihood
from facenamer.naming.dialogue.voices import listen, reweighted

# How a mention changes the odds that its bearer speaks that line: people seldom say their own name but to give it.
ODDS_OF_SPEAKING = {INTRODUCTION: 10.0, ADDRESS: 0.03, TALK: 0.05}
OFF_SCREEN = 0.1  # that the faces mislead altogether, which leaves the voice room to overrule them
# Of a speaker or addressee who is written. Voices are learnt from the faces' guesses and share their mistakes.
LEAST_CHANCE = 0.5
LEAST_HEARD_CHANCE = 0.6
LEAST_LIPLESS_CHANCE = 0.7  # without sound or lip motion only the framing tells, and that differs between shows
# A nameless face with this many lines has a voice of its own. Smaller groups are often stray faces of the cast.
GUEST_LINES = 5
MOST_GUESTS = 200
# A doubtful name is right or wrong for all of a face's lines at once, and the voice would only repeat it. So a name
# that is less likely than this gives no speaker, unless there are tagged or saved lines to check the voice against.
SURE_NAME = 0.7
REGULAR_LINES = 10  # with so many, a person speaks off screen half as often as a lead


def attribute_lines(
    show: Show, likelihood: Likelihood, of_group: Tensor, known: KnownVoices | None = None
) -> tuple[tuple[tuple[str, ...], ...], tuple[tuple[Turn, ...], ...]]:
    """[episode][line] each: the speaker or "", and the rest. `of_group` [group, name + unknown] names the groups."""
    lines = _Lines(show, likelihood, of_group, known)
    cast = len(show.cast)
    least = torch.where(lines.has_lips, LEAST_CHANCE, LEAST_LIPLESS_CHANCE)
    unheard = _decide(lines.speaker(torch.zeros_like(lines.is_heard))[:, :cast], least)[1]
    prior = lines.speaker(lines.is_heard)
    speaker = lines.by_voice(prior)[:, :cast]
    confidence, name = _decide(speaker, torch.where(lines.is_heard, LEAST_HEARD_CHANCE, least))
    addressee = _decide(lines.addressee(name), least)[1]
    by_voice = (name != unheard) & (name != cast) & lines.is_heard[:, 0]

    spelling = np.array([*show.names[:-1], ""], object)
    names = spelling[name.numpy()].tolist()
    turns = list(map(Turn, confidence.tolist(), by_voice.tolist(), spelling[addressee.numpy()].tolist()))
    episodes = [slice(*rows) for rows in pairwise(lines.first_line)]
    return tuple(tuple(names[rows]) for rows in episodes), tuple(tuple(turns[rows]) for rows in episodes)


def _decide(chance: Tensor, least: Tensor) -> tuple[Tensor, Tensor]:
    """[line] each, from [line, name]: the chance and index of the name to write, or 0 and the index after the last."""
    best, name = torch.cat([chance, least.expand(len(chance), 1)], dim=1).max(1)
    return best.masked_fill(name == chance.shape[1], 0), name


class _Lines:
    """The lines of all episodes, in order.

    Distributions are [line, person], over the cast and then the guests. What a row lacks of 1 is a stranger's.
    """

    def __init__(self, show: Show, likelihood: Likelihood, of_group: Tensor, known: KnownVoices | None) -> None:
        self.show = show
        self.likelihood = likelihood
        voices = next((episode.voices for episode in show.episodes if episode.voices), None)
        self.known = known if known and voices and known.fits(voices) else None
        self.first_line = np.cumsum([0, *(len(episode.script.lines) for episode in show.episodes)]).tolist()
        self.is_heard = torch.zeros(self.first_line[-1], 1, dtype=torch.bool)
        heard_lines = torch.zeros(len(of_group))
        for rows, speakers in self._episodes():
            if speakers.heard:
                self.is_heard[rows, 0] = speakers.heard.speech_s > 0
                heard_lines[speakers.group] += speakers.chance.sum(0)
        bound = {line.speaker for episode in show.episodes for line in episode.script.lines}
        bound.update(self.known.name if self.known else ())
        is_bound = torch.tensor([name in bound for name in show.names[:-1]], dtype=torch.bool)
        named = of_group[:, :-1] * ((of_group[:, :-1] >= SURE_NAME) | is_bound)
        nameless = (1 - named.sum(1)).clamp(min=0)
        nameless_lines, guest = (heard_lines * nameless).topk(min(MOST_GUESTS, len(of_group)))
        is_guest = torch.arange(len(of_group))[:, None] == guest[nameless_lines >= GUEST_LINES]
        self.of_group = torch.cat([named, is_guest * nameless[:, None]], dim=1)  # [group, person]
        self.of_sure_group = self.of_group * (self.of_group >= SURE_NAME)
        self.shape = (self.first_line[-1], self.of_group.shape[1])

    def speaker(self, is_heard: Tensor) -> Tensor:
        """By faces, mentions and tags. Lines that will be heard [line, 1] leave room for the voice to decide."""
        seen = torch.zeros(self.shape)
        for rows, speakers in self._episodes():
            by_any_name = speakers.chance @ self.of_group[speakers.group]
            by_sure_name = speakers.chance @ self.of_sure_group[speakers.group]
            seen[rows] = torch.where(is_heard[rows], by_any_name, by_sure_name)
        off_screen = OFF_SCREEN * is_heard
        seen = (1 - off_screen) * seen + off_screen * self._off_screen_share(seen)
        odds = torch.tensor([ODDS_OF_SPEAKING.get(kind, 1.0) for kind in range(len(self.likelihood.clues.kinds))])
        chance = reweighted(seen, self._summed(odds.log()))
        return self._tagged + (1 - self._tagged.sum(1, keepdim=True)) * chance

    def _off_screen_share(self, seen: Tensor) -> Tensor:
        """[person]. Names that never speak get none, or they would all share in a narrator's voice."""
        lines = seen.sum(0)
        weight = lines / (lines + REGULAR_LINES) + (self._tagged * (1 - seen)).sum(0) + self._known_speaker.any(0)
        return weight / (weight.sum() + 1)

    def by_voice(self, speaker: Tensor) -> Tensor:
        """The posterior. A saved model's lines join the show's own."""
        episodes = [(rows, speakers.heard) for rows, speakers in self._episodes() if speakers.heard]
        if not episodes:
            return speaker
        line = torch.cat([torch.arange(rows.start, rows.stop) for rows, _ in episodes])
        prior = torch.cat([speaker[line], self._known_speaker])
        descriptor = [heard.descriptor for _, heard in episodes]
        speech_s = [heard.speech_s for _, heard in episodes]
        if self.known:
            descriptor.append(torch.from_numpy(self.known.descriptor).float())
            speech_s.append(torch.from_numpy(self.known.speech_s).float())
        is_bound = self._tagged.any(0) | self._known_speaker.any(0)
        posterior = listen(prior, torch.cat(descriptor), torch.cat(speech_s), is_bound)
        return speaker.index_copy(0, line, posterior[: len(line)])

    def addressee(self, given: Tensor) -> Tensor:
        """[line, name]: whoever is addressed by name, or else by the faces, but never the speaker `given` [line]."""
        seen = torch.zeros(self.shape)
        for rows, speakers in self._episodes():
            seen[rows] = speakers.addressee @ self.of_sure_group[speakers.group]
        is_address = torch.arange(len(self.likelihood.clues.kinds)) == ADDRESS
        called = self._summed(is_address.float()).clamp(max=1)
        called /= called.sum(1, keepdim=True).clamp(min=1)
        chance = called + (1 - called.sum(1, keepdim=True)) * seen
        cast = len(self.show.cast)
        return chance[:, :cast] * (given[:, None] != torch.arange(cast))

    def _episodes(self) -> list[tuple[slice, Speakers]]:
        by_episode = self.likelihood.clues.speakers
        return [(slice(*self.first_line[index : index + 2]), each) for index, each in by_episode.items()]

    def _summed(self, of_kinds: Tensor) -> Tensor:
        """Over each line's clues for each name: the clue's size times its kind's value [kind]."""
        said = self.likelihood.clues.said
        pointers = self.likelihood.clues.pointers
        line = torch.tensor(self.first_line)[said.episode] + pointers.line
        return torch.zeros(self.shape).index_put_((line, said.name), self.likelihood.size * of_kinds[said.kind], True)

    def _certain(self, names: Sequence[str]) -> Tensor:
        """A row for each name. Those that are not of the cast have zeros."""
        column = {name: index for index, name in enumerate(self.show.names[:-1])}
        index = torch.tensor([column.get(name, self.shape[1]) for name in names], dtype=torch.long)
        return torch.eye(self.shape[1] + 1)[index, :-1]

    @cached_property
    def has_lips(self) -> Tensor:
        """[line, 1]: whether its episode's faces have lip motion."""
        of_episode = [np.isfinite(episode.footage.faces.lip_motion).any() for episode in self.show.episodes]
        return torch.from_numpy(np.repeat(of_episode, np.diff(self.first_line)))[:, None]

    @cached_property
    def _known_speaker(self) -> Tensor:
        """[saved line, person]"""
        return self._certain(self.known.name if self.known else ())

    @cached_property
    def _tagged(self) -> Tensor:
        lines = [line for episode in self.show.episodes for line in episode.script.lines]
        trust = torch.tensor([line.speaker_confidence or 1.0 for line in lines])
        return trust[:, None] * self._certain([line.speaker for line in lines])
