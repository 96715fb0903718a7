"""Who speaks each line: by its own picture first, and then by the turns around it.

The lines are a Markov chain over speakers. A line keeps the speaker of the one before with a probability s that the
text gives. If q is the belief about that line's speaker, and π how much each person speaks around here, the message
to this line is the likelihood ratio

    s · q / π + (1 − s) · (1 − q) / (1 − π).

The messages from both sides are features of a second choice, which learns how far to trust them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from facenamer.naming.dialogue.spans import EXCHANGE_S, SCENE_S, Features, Spans, log_share, shifted
from facenamer.script import Line

REACH = 4  # lines that a message travels
LABEL_ERROR = 0.05  # that two lines' tags or voices mislead about a change of speaker
NEW_SCENE_S = 10.0  # after a pause, the line before has no bearing: its pull fades with this time
MOMENT_S = 1.0


def picture_features(spans: Spans) -> Features:
    """The speaker is framed large, is cut to as the line starts, and moves the lips then and not in the pauses."""
    start_s = spans.start_s
    end_s = spans.end_s
    during = spans.during
    third_s = (end_s - start_s) / 3
    opening = spans.between(start_s, start_s + third_s)
    closing = spans.between(end_s - third_s, end_s)
    before = spans.between(start_s - MOMENT_S, start_s)
    after = spans.between(end_s, end_s + MOMENT_S)
    around = spans.between(start_s - EXCHANGE_S, end_s + EXCHANGE_S)
    seen_s = during["seen"] * (end_s - start_s).float()[:, None]
    return {
        **spans.presence,
        "size": during["size"],
        "off_centre": during["off_centre"],
        "profile": during["profile"],
        "glimpsed": (seen_s > 0).float(),
        "seen_long": seen_s.log1p(),
        "cut_to": (opening["seen"] - before["seen"]).relu(),
        "share_opening": opening["share"],
        "share_closing": closing["share"],
        "share_just_before": before["share"],
        "share_just_after": after["share"],
        "lips": during["lips"],
        "lips_long": during["lips"] * seen_s.sqrt(),
        "lips_opening": opening["lips"],
        "lips_before": before["lips"],
        "lips_as_usual": during["seen"] * around["lips"] / around["seen"].clamp(min=0.05),
    }


def mean_nearby(values: Tensor, time_s: Tensor, reach_s: float, weight: Tensor | None = None) -> Tensor:
    """[place, person]: the mean of values [place, person] over the places within reach. Times never fall."""
    weight = torch.ones(len(values)) if weight is None else weight
    first = torch.searchsorted(time_s, time_s - reach_s)
    last = torch.searchsorted(time_s, time_s + reach_s, right=True)
    sums = torch.nn.functional.pad((values * weight[:, None]).cumsum(0), (0, 0, 1, 0))
    weights = torch.nn.functional.pad(weight.cumsum(0), (1, 0))
    return ((sums[last] - sums[first]) / (weights[last] - weights[first]).clamp(min=1e-3)[:, None]).clamp(0, 1)


def sum_before(values: Tensor, time_s: Tensor, reach_s: float) -> Tensor:
    """[place, person]: the sum of values [place, person] over the earlier places within reach. Times never fall."""
    sums = torch.nn.functional.pad(values.cumsum(0), (0, 0, 1, 0))
    return (sums[:-1] - sums[torch.searchsorted(time_s, time_s - reach_s)]).clamp(min=0)


def who_meets_whom(present: Tensor) -> Tensor:
    """[person, other]: the share of each one's company that the other is, from their presence [place, person]."""
    meets = (present.T @ present).fill_diagonal_(0)
    return meets / meets.sum(1, keepdim=True).clamp(min=1)


@dataclass(frozen=True, eq=False)
class Turns:
    """How the lines of one episode follow each other."""

    spans: Spans
    lines: Sequence[Line]

    @cached_property
    def time_s(self) -> Tensor:
        """[line], never falling."""
        return self.spans.start_s.cummax(0).values

    @cached_property
    def new_speaker(self) -> Tensor:
        """[line]: the probability that the line before was somebody else's."""
        label = np.array([line.speaker or line.voice for line in self.lines])
        both_labelled = (label != "") & (np.roll(label, 1) != "")
        by_label = np.where(label == np.roll(label, 1), LABEL_ERROR, 1 - LABEL_ERROR)
        by_text = [line.new_speaker for line in self.lines]
        return torch.from_numpy(np.where(both_labelled, by_label, by_text)).float()

    @cached_property
    def follows(self) -> Tensor:
        """[line]: the probability that the line before is of the same conversation."""
        pause_s = (self.spans.start_s - self.spans.end_s.roll(1)).clamp(min=0).float()
        pause_s[0] = torch.inf
        return (-pause_s / NEW_SCENE_S).exp()

    def link(self, step: int) -> tuple[Tensor, Tensor]:
        """[line, 1] each: `follows` and `new_speaker` towards the line before (`step` 1) or after (-1)."""
        if step > 0:
            return self.follows[:, None], self.new_speaker[:, None]
        return shifted(self.follows, -1)[:, None], shifted(self.new_speaker, -1)[:, None]

    def features(self, alone: Tensor) -> Features:
        """For the second choice. `alone` [line, person] is the belief from each line's own picture."""
        own = self.spans.of_candidates(alone)
        usual = self.spans.of_candidates(mean_nearby(alone, self.time_s, SCENE_S)).clamp(0.02, 0.9)
        # Where the picture often has no face, faces are being missed, and the one that is found says less.
        faceless = 1 - mean_nearby(self.spans.during["share"].sum(1, keepdim=True), self.time_s, SCENE_S)
        few_speak = usual.square().sum(1, keepdim=True)
        lines_by_screen_time = alone.sum() * self.spans.screen.share
        return {
            "picture": (own + 1e-3).log(),
            "picture_sure": own,
            "faceless": faceless.expand_as(own),
            "picture_sure_if_faceless": own * faceless,
            "speaks_in_scene": usual.log(),
            "speaks_among_few": usual.log() * few_speak,
            "talkative": ((alone.sum(0) + 1) / (lines_by_screen_time + 1)).log()[self.spans.person],
            "from_before": self._message(own, usual, 1).log(),
            "from_after": self._message(own, usual, -1).log(),
            "spoke_before": self.spans.of_candidates(self.other_speaker(alone, 1)),
            "speaks_after": self.spans.of_candidates(self.other_speaker(alone, -1)),
        }

    def _message(self, own: Tensor, usual: Tensor, step: int) -> Tensor:
        """[line, candidate]. All lines pass theirs on at once, so each round carries them one line further."""
        person = self.spans.person
        same_person = (person[:, :, None] == person.roll(step, 0)[:, None, :]).float()
        follows, new = self.link(step)
        others = (1 - own.sum(1, keepdim=True)).clamp(min=1e-6)
        message = torch.ones_like(own)
        for _ in range(REACH):
            belief = own * message / ((own * message).sum(1, keepdim=True) + others)
            neighbour = (same_person @ belief.roll(step, 0)[:, :, None])[:, :, 0]
            if_followed = (1 - new) * neighbour / usual + new * (1 - neighbour) / (1 - usual)
            message = (follows * if_followed + 1 - follows).clamp(min=LABEL_ERROR)
        return message

    def other_speaker(self, speaker: Tensor, step: int) -> Tensor:
        """[line, person]: who has the turn before this line's (`step` 1) or after it (-1)."""
        follows, new = self.link(step)
        neighbour = shifted(speaker, step)
        overlap = (speaker * neighbour).sum(1, keepdim=True)
        # The text's word on a change of speaker, weighed against the picture's.
        changed = new * (1.2 - overlap) / (new * (1.2 - overlap) + (1 - new) * (0.2 + overlap))
        different = neighbour * (1.02 - speaker)
        different = different * neighbour.sum(1, keepdim=True) / different.sum(1, keepdim=True).clamp(min=1e-6)
        next_turn = follows * changed * different
        found = next_turn
        for _ in range(REACH):
            found = torch.addcmul(next_turn, follows * (1 - changed), shifted(found, step))
        return found


def with_voices(speaker: Tensor, turns: Turns) -> Tensor:
    """[line, person]: each line's belief, times how much more its voice goes with a person than the scene does."""
    labels, voice = np.unique([line.voice for line in turns.lines], return_inverse=True)
    if not any(labels):
        return speaker
    index = torch.from_numpy(voice)
    usual = mean_nearby(speaker, turns.time_s, SCENE_S)
    heard = torch.zeros(len(labels), speaker.shape[1]).index_add(0, index, speaker)[index] - speaker
    other_lines = torch.bincount(index)[index, None] - 1
    ratio = ((heard + usual) / (other_lines + 1) + 0.01) / (usual + 0.01)
    weighted = speaker * torch.where(torch.from_numpy(labels[voice] != "")[:, None], ratio, 1)
    return weighted / (weighted.sum(1, keepdim=True) + (1 - speaker.sum(1, keepdim=True)).clamp(min=1e-6))


def is_silent(spans: Spans, speaker: Tensor) -> Tensor:
    """[line, candidate]: the log probability of not speaking the line."""
    return log_share(1 - spans.of_candidates(speaker))
