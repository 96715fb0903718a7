"""Deciding whether cues are in step with a video, can be brought in step, or do not belong to it.

Cues are moved only if the new times beat both chance and the given times.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from facenamer.footage import Floats, Ints
from facenamer.text.sync.evidence import Evidence, in_steps
from facenamer.text.sync.layouts import (
    BEYOND_CHANCE,
    NEARLY_IN_STEP,
    SHORT_RUN,
    UNMOVED_COST,
    Layout,
    best_layout,
    placed_spans,
)
from facenamer.text.sync.pieces import Piece
from facenamer.text.sync.signals import STEP_S, Signal

# Log likelihood ratios
_DOUBT = 8.0  # against a stretch of cues, before a better place is looked for
_STRAY = 25.0  # against a stretch for which none was found, before it is left out

# Standard deviations of chance
SURE = 5.5
PLAUSIBLE = 3.0
_TELLING = 4.5  # what right cues would score at the least, for the lack of it to count against them
_WITH_SPEECH = 1.25  # no show is the weakest in its speech and in its editing at once

# Steps
_IN_STEP = 5  # subtitlers themselves lead and lag speech by nearly this much
_HOUR = round(3600 / STEP_S)


@dataclass(frozen=True, eq=False)
class Fit:
    """A cue's time in the video is scale * time + shift_s."""

    score: float  # standard deviations of chance
    expected_score: float  # on a weak show, of cues that belong to the video
    scale: float = 1.0
    shift_s: Floats | None = None  # [cue], NaN for one that has no place; None if the given times stand
    has_doubt: bool = False  # about some stretch of the cues
    sees_speech: bool = True  # false if only cuts, scenes and faces speak, whose worth differs from show to show

    @property
    def is_refuted(self) -> bool:
        """Whether the score is about twenty times likelier by chance than for cues that belong to the video."""
        expected = self.expected_score * (_WITH_SPEECH if self.sees_speech else 1)
        return self.expected_score >= _TELLING and self.score < min(PLAUSIBLE, 0.6 * expected - 1.1)

    @property
    def is_rough(self) -> bool:
        """Whether there are signs of breaks, and only the editing to find them by, which misses many."""
        return self.has_doubt and not self.sees_speech and self.expected_score >= _TELLING

    def beside(self, others: Sequence["Fit"]) -> "Fit":
        """Expecting what the show's other episodes reach."""
        ratios = [min(other.score / other.expected_score, 2) for other in others if other.expected_score]
        ratio = float(np.mean([1.0, *ratios]))
        return replace(self, expected_score=self.expected_score * (max(ratio, 1) if self.sees_speech else ratio))


def check_given_times(signals: Sequence[Signal], spans_s: Floats) -> Fit:
    """The quick look, which moves nothing. `spans_s` is [cue, (start, end)], in order."""
    if not signals:
        return Fit(0.0, 0.0)
    spans = in_steps(spans_s)
    evidence = Evidence(signals, spans, run=len(spans))
    nearby = _nearby(spans)
    scores = evidence.of_all(nearby) - abs(np.linspace(-0.5, 0.5, len(nearby)))  # the best of several is a little lucky
    best = nearby[scores.argmax()]
    cues_that_fit = np.searchsorted(spans[:, 1], spans[0, 0] + evidence.steps)
    sees_speech = any(signal.shows_speech for signal in signals)
    expected = evidence.least_strength * np.sqrt(cues_that_fit)
    fit = Fit(float(scores.max()), float(expected), sees_speech=sees_speech)
    if fit.score < np.clip(0.7 * expected, PLAUSIBLE, SURE):
        return replace(fit, has_doubt=True)
    evidence = Evidence(signals, spans, SHORT_RUN)
    evidence.learn(best)
    doubt, _ = _worst_stretch(evidence.of_cues(best[evidence.holds(best)]))
    runs_over = (~evidence.holds(best)).sum() > 2
    return replace(fit, has_doubt=bool(doubt > _DOUBT or runs_over))


def search_times(signals: Sequence[Signal], spans_s: Floats, given: Fit) -> Fit:
    """A better fit than `given`, which is check_given_times's, or else that."""
    evidence = Evidence(signals, in_steps(spans_s), SHORT_RUN)
    layout = best_layout(evidence, spans_s, any_rate=given.score < SURE)
    if layout is None:
        return given
    spans = in_steps(layout.scale * spans_s)
    shift = np.full(len(spans), np.nan)
    for piece in _believed(evidence, spans, layout.pieces):
        hours = _whole_hours(evidence, spans, piece) if layout.scale == 1 else None
        shift[piece.first : piece.stop] = _centred(evidence, spans, piece) if hours is None else hours
    moves = np.nanmax(abs(shift + (layout.scale - 1) * spans[:, 0])) > _IN_STEP
    if moves and _beats_given(evidence, spans_s, layout):
        fit = replace(given, score=layout.score, scale=layout.scale, shift_s=shift * STEP_S)
    elif moves:
        fit = given
    else:
        fit = replace(given, score=max(given.score, layout.score))
    if fit is not given and len(layout.pieces) == 1:
        moved_s = (spans + layout.pieces[0].shift) * STEP_S
        fit = replace(fit, has_doubt=check_given_times(signals, moved_s).has_doubt)
    return _without_strays(evidence, spans_s, fit)


def _believed(evidence: Evidence, spans: Ints, pieces: list[Piece]) -> list[Piece]:
    """Without those that fit far worse than the best: any long run of cues finds some place by chance."""
    scores = np.array([evidence.of_run(placed_spans(spans, [piece])) for piece in pieces])
    root_length = np.sqrt([piece.stop - piece.first for piece in pieces])
    expected = root_length * (scores / root_length)[scores.argmax()]
    # One noisy scene may weaken a short piece, but a long one that should stand out and does not is chance.
    should_stand_out = (root_length**2 >= 2 * SHORT_RUN) & (expected >= BEYOND_CHANCE)
    needed = expected / 2 + np.where(should_stand_out, 1, -1)
    return list(compress(pieces, scores >= np.minimum(needed, min(SURE, scores.max()))))


def _beats_given(evidence: Evidence, spans_s: Floats, layout: Layout) -> bool:
    scores = evidence.of_cues(placed_spans(in_steps(layout.scale * spans_s), layout.pieces))
    gain = scores.mean() * (scores.sum() - evidence.of_cues(_nearby(in_steps(spans_s))).sum(axis=1).max())
    return bool(gain > layout.cost - UNMOVED_COST)


def _without_strays(evidence: Evidence, spans_s: Floats, fit: Fit) -> Fit:
    shift_s = np.zeros(len(spans_s)) if fit.shift_s is None else fit.shift_s.copy()
    spans = in_steps(fit.scale * spans_s + np.nan_to_num(shift_s)[:, None])
    judged = np.flatnonzero(np.isfinite(shift_s) & evidence.holds(spans))
    if fit.score < SURE or len(judged) < SHORT_RUN:
        return fit
    scores = evidence.of_cues(_nearby(spans[judged]))  # [shift, cue]
    doubt, stretch = _worst_stretch(scores[scores.sum(axis=1).argmax()])
    stray = spans[judged[stretch]]
    loosely = stray + np.arange(-NEARLY_IN_STEP, NEARLY_IN_STEP + 1)[:, None, None]
    if doubt < _STRAY or evidence.of_all(loosely).max() > PLAUSIBLE:
        return fit
    shift_s[judged[stretch]] = np.nan
    return replace(fit, shift_s=shift_s)


def _nearby(spans: Ints) -> Ints:
    """[shift, cue, edge], for every shift that counts as in step."""
    return spans + np.arange(-_IN_STEP, _IN_STEP + 1)[:, None, None]


def score_at_best_shift(signals: Sequence[Signal], spans_s: Floats) -> float:
    spans = in_steps(spans_s)
    return float(Evidence(signals, spans, len(spans)).at_every_shift([spans]).max() / np.sqrt(len(spans)))


def _whole_hours(evidence: Evidence, spans: Ints, piece: Piece) -> int | None:
    """In steps, if the piece is in step but for some hours of timecode, or none."""
    own = spans[piece.first : piece.stop]
    hours = round(piece.shift / _HOUR) * _HOUR
    gain = evidence.of_all(own + piece.shift, speech_only=True) - evidence.of_all(own + hours, speech_only=True)
    tolerance = _IN_STEP if gain > 1 else NEARLY_IN_STEP
    return hours if abs(piece.shift - hours) <= tolerance else None


def _centred(evidence: Evidence, spans: Ints, piece: Piece) -> float:
    """The mean of the likely shifts, which is steadier than the best where subtitles are loosely timed."""
    shifts = piece.shift + np.arange(-NEARLY_IN_STEP, NEARLY_IN_STEP + 1)
    total = evidence.of_cues(spans[piece.first : piece.stop] + shifts[:, None, None]).sum(axis=1)
    return float(np.average(shifts, weights=np.maximum(total - 0.8 * total.max(), 1e-9)))


def _worst_stretch(scores: Floats) -> tuple[float, slice]:
    """The run of cues that looks most like chance beside the others, with its log likelihood ratio for that."""
    others = scores
    for _ in range(2):  # the second time, without the run that the first found
        spread = max(others.std(), 1)
        strength = others.mean() / spread
        running = np.append(0, np.cumsum(strength * (strength / 2 - scores / spread)))
        rise = running - np.minimum.accumulate(running)
        stop = int(rise.argmax())
        stretch = slice(int(running[: stop + 1].argmin()), stop)
        others = np.delete(scores, stretch) if stretch.stop - stretch.start < len(scores) else scores
    return float(rise[stop]), stretch
