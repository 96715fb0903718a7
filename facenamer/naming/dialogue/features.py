"""What the picture and the rhythm of the lines say of who speaks a line, who hears it and who is meant.

Every feature is [span, candidate], and none depends on anybody's name.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from facenamer.naming.dialogue.screen import Screen
from facenamer.script import Line

Features = dict[str, Tensor]

CANDIDATES = 10
PART_FROM = -3.5  # log share of screen time below which a face is ever more likely an extra's
LONGEST_CALL = 18  # characters
SENTENCE_ENDS = tuple(".!?\"'”»)♪。！？؟।")
QUESTION_MARKS = ("?", "？", "؟")
ELLIPSES = ("...", "…")


@dataclass(frozen=True, eq=False)
class Spans:
    """Stretches of one episode, each with the people who are seen nearest to it."""

    screen: Screen
    start_s: Tensor  # [span]
    end_s: Tensor  # [span]

    @cached_property
    def person(self) -> Tensor:
        """[span, candidate]"""
        return self.screen.nearest(self.start_s, self.end_s, CANDIDATES)

    def between(self, start_s: Tensor, end_s: Tensor) -> Features:
        return self.screen.between(self.person, start_s, end_s)

    @cached_property
    def during(self) -> Features:
        return self.between(self.start_s, self.end_s)

    @cached_property
    def presence(self) -> Features:
        """Who is there at all. Every kind of evidence starts from this."""
        start_s, end_s = self.start_s, self.end_s
        close, scene = self.between(start_s - 8, end_s + 8), self.between(start_s - 30, end_s + 30)
        return {
            "seen": self.during["seen"],
            "share": self.during["share"],
            "seen_before": self.between(start_s - 3, start_s)["seen"].sqrt(),
            "seen_after": self.between(end_s, end_s + 3)["seen"].sqrt(),
            "seen_close": (close["share"] + 0.02).log(),
            "seen_in_scene": (scene["share"] + 0.01).log(),
            "seen_in_episode": (self.screen.seconds / self.screen.seconds.sum()).log()[self.person],
        }


def line_spans(screen: Screen, lines: Sequence[Line]) -> Spans:
    """The speakers of one cue share its time by the length of their parts."""
    start_s, end_s, length = np.array([(line.start_s, line.end_s, len(line.text) + 5.0) for line in lines]).T
    opens = np.append(True, (np.diff(start_s) != 0) | (np.diff(end_s) != 0))
    cue, before = np.cumsum(opens) - 1, np.cumsum(length) - length
    rate = (end_s - start_s).clip(min=0) / np.bincount(cue, length)[cue]
    start_s = start_s + (before - before[opens][cue]) * rate
    return Spans(screen, torch.from_numpy(start_s), torch.from_numpy(start_s + length * rate))


def speaking(spans: Spans) -> Features:
    """The speaker is framed large, is cut to as the line starts, and moves the lips then and not in the pauses."""
    start_s, end_s, during = spans.start_s, spans.end_s, spans.during
    third_s = (end_s - start_s) / 3
    opening, closing = spans.between(start_s, start_s + third_s), spans.between(end_s - third_s, end_s)
    before, after = spans.between(start_s - 1, start_s), spans.between(end_s, end_s + 1)
    usual = spans.between(start_s - 15, end_s + 15)
    seen_s = during["seen"] * (end_s - start_s).float()[:, None]
    return {
        **spans.presence,
        **{channel: during[channel] for channel in ("size", "off_centre", "profile", "lips")},
        "fills_scene": (spans.presence["seen_in_scene"].exp() + 0.05).log(),
        "cut_to": (
            spans.between(start_s, start_s + 0.8)["seen"] - spans.between(start_s - 1.5, start_s - 0.7)["seen"]
        ).relu(),
        "glimpsed": (4 * during["seen"]).clamp(max=1),
        "seen_long": seen_s.log1p(),
        "share_opening": opening["share"],
        "share_closing": closing["share"],
        "share_just_before": before["share"],
        "share_just_after": after["share"],
        "lips_long": during["lips"] * seen_s.sqrt(),
        "lips_opening": opening["lips"],
        "lips_closing": closing["lips"],
        "lips_before": before["lips"],
        "lips_after": after["lips"],
        "lips_as_usual": during["seen"] * usual["lips"] / (usual["seen"] + 0.05),
    }


def joins(spans: Spans, lines: Sequence[Line]) -> Features:
    """[line] each: how a line follows the one before it. All are 0 for the first line."""
    text = [line.text.strip() for line in lines]

    def previous(flags: list[bool]) -> Tensor:
        return torch.tensor([False, *flags[:-1]])

    same_cue = torch.tensor([line.start_s for line in lines]).diff(prepend=torch.tensor([-torch.inf])) == 0
    open_ended = previous([not each.endswith(SENTENCE_ENDS) or each.endswith(ELLIPSES) for each in text])
    resumed = torch.tensor([each[:1].islower() or each.startswith(ELLIPSES) for each in text])
    # Subtitles without capitals or punctuation would otherwise read as one endless sentence.
    runs_on = open_ended * (1 - open_ended.float().mean()).mul(2).clamp(max=1) * ~same_cue
    pause_s = (spans.start_s - spans.end_s.roll(1)).clamp(min=0).float()
    pause_s[0] = torch.inf
    near = (-pause_s / 10).exp()
    return {
        "near": near,
        "at_once": (-pause_s / 0.5).exp(),
        "same_cue": near * same_cue,
        "open_ended": near * runs_on,
        "resumed": near * runs_on * resumed,
        "question": near * previous([each.endswith(QUESTION_MARKS) for each in text]),
    }


def shifted(values: Tensor, lines: int) -> Tensor:
    """values[line - lines] at each line, and 0 where there is no such line."""
    source = torch.arange(len(values)) - lines
    inside = ((source >= 0) & (source < len(values))).reshape(-1, *[1] * (values.ndim - 1))
    return values.roll(lines, 0) * inside


def turn_taking(spans: Spans, join: Features, alone: Tensor) -> Features:
    """A sentence keeps its speaker, a dash or a question changes it, and two people alternate.

    `alone` [line, person] is the belief from each line's own picture.
    """
    own = alone.gather(1, spans.person)
    features = {"picture": (own + 1e-3).log(), "picture_sure": own}
    neighbour = {lines: shifted(alone, lines).gather(1, spans.person) for lines in (-3, -2, -1, 1, 2, 3)}
    for name, strength in join.items():
        features[f"previous_{name}"] = neighbour[1] * strength[:, None]
        features[f"next_{name}"] = neighbour[-1] * shifted(strength, -1)[:, None]
    for lines in (2, 3):
        features[f"{lines}_lines_away"] = neighbour[lines] + neighbour[-lines]
    return features


def being_addressed(spans: Spans, lines: Sequence[Line], join: Features, speaker: Tensor) -> Features:
    """The person spoken to is silent, is cut to, and answers. One who is called in a word or two may be further off."""
    before, after = (_other_speaker(join, speaker, step) for step in (1, -1))
    spoke_last, answers = before.gather(1, spans.person), after.gather(1, spans.person)
    goes_on = (shifted(after, -1) * speaker).sum(1, keepdim=True)  # the same speaker again, after the answer
    speaks = _speaks(spans, speaker)
    silent, cut_to = 1 - speaker.gather(1, spans.person), spans.between(spans.end_s, spans.end_s + 2)["share"]
    listens = silent * spans.during["seen"]
    looked_at = 0.5 * listens / listens.sum(1, keepdim=True).clamp(min=1) + 0.3 * silent * cut_to
    asks = torch.tensor([line.text.endswith(QUESTION_MARKS) for line in lines])[:, None]
    # A question mostly turns to somebody new, and an answer that hands the turn back was asked for.
    turns = (1 + 0.55 * asks) * (0.7 + 0.8 * goes_on) * answers + (0.7 - 0.45 * asks) * spoke_last
    is_call = torch.tensor([len(line.text) <= LONGEST_CALL for line in lines])[:, None].expand_as(speaks)
    return {
        "seen_close": spans.presence["seen_close"],
        "has_a_part": spans.presence["seen_in_episode"].clamp(max=PART_FROM),
        "speaks": speaks,
        "in_the_exchange": (turns + looked_at + 0.04).log(),
        "call": is_call.float(),
        "call_seen_close": is_call * spans.presence["seen_close"],
        "call_speaks": is_call * speaks,
    }


def being_talked_of(spans: Spans, speaker: Tensor) -> Features:
    """The person spoken about is not the speaker, and is more often in the scenes around than in this one."""
    return {
        **{name: spans.presence[name] for name in ("seen_close", "seen_in_scene", "seen_in_episode")},
        "seen_in_act": (spans.between(spans.start_s - 150, spans.end_s + 150)["share"] + 0.01).log(),
        "speaks": _speaks(spans, speaker),
    }


def _speaks(spans: Spans, speaker: Tensor) -> Tensor:
    return -(1.02 - speaker.gather(1, spans.person)).log()


def _other_speaker(join: Features, speaker: Tensor, step: int) -> Tensor:
    """[line, person]: who speaks the nearest line of somebody else's, before it (`step` 1) or after it (-1)."""
    found, still_same = torch.zeros_like(speaker), torch.ones(len(speaker))
    for lines in range(step, 5 * step, step):
        still_same = still_same * shifted(join["near"], lines - max(step, 0)) ** 2
        other = shifted(speaker, lines)
        found += still_same[:, None] * other * (1 - speaker)
        still_same = still_same * (other * speaker).sum(1)
    return found
