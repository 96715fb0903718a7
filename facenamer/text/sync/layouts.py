"""The likeliest frame rate and pieces for a file of cues.

A rightly placed cue scores d on average, and a wrongly placed one 0, both with variance 1. So n cues whose scores sum
to z * sqrt(n) have a log likelihood ratio of z^2 / 2 against chance. Each piece, and a change of frame rate, costs the
log of the number of its possible values.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from facenamer.footage import Floats, Ints
from facenamer.text.sync.evidence import Evidence, in_steps
from facenamer.text.sync.pieces import Piece, best_pieces

_FRAME_RATES = (24000 / 1001, 24, 25, 30000 / 1001, 30)
_SCALES = sorted({round(one / other, 9) for one, other in permutations(_FRAME_RATES, 2)})
_SCALES_SEARCHED = 3  # beside the given one
SHORT_RUN = 16  # cues

# Log likelihood ratios
PIECE_COST = 12.0
UNMOVED_COST = 4.0
_SCALE_COST = 4.0
_SLIGHT_SCALE_COST = 8.0  # for a drift so small that loose timing looks like it
_LEARNING_COST = 8.0  # what weights that were fitted to the cues gain by chance
MARGIN = 5.0

BEYOND_CHANCE = 7.0  # standard deviations, at the best of all shifts

# Steps
NEARLY_IN_STEP = 15
_OVERLAP = 5  # that the last cue of a piece may have with the next piece


@dataclass(frozen=True)
class Layout:
    scale: float
    pieces: list[Piece]
    score: float
    cost: float

    @property
    def log_ratio(self) -> float:
        return self.score**2 / 2 - self.cost


def best_layout(evidence: Evidence, spans_s: Floats, any_rate: bool) -> Layout | None:
    """None unless it beats chance. The first round finds how strong each signal is here, and `evidence` learns it."""
    others = [scale for scale in _SCALES if any_rate or abs(scale - 1) < 0.01]
    others.sort(key=lambda scale: -_promise(evidence, scale * spans_s))
    scales = [1.0, *others[: _SCALES_SEARCHED if any_rate else 1]]
    layouts = [_lay_out(evidence, spans_s, scale, 1.5 * evidence.least_strength) for scale in scales]
    best = max(layouts, key=lambda layout: layout.log_ratio)
    if best.log_ratio < -MARGIN:
        return None
    placed = placed_spans(in_steps(best.scale * spans_s), best.pieces)
    evidence.learn(placed)
    strength = max(float(evidence.of_cues(placed).mean()), evidence.least_strength / 2)
    scales = [layout.scale for layout in layouts if layout.log_ratio > min(0, best.log_ratio - 1)]
    layouts = [_lay_out(evidence, spans_s, scale, strength) for scale in scales]
    final = max(layouts, key=lambda layout: layout.log_ratio)
    is_sure = best.log_ratio >= MARGIN or final.log_ratio - _LEARNING_COST >= MARGIN
    return final if is_sure and final.pieces else None


def _promise(evidence: Evidence, spans_s: Floats) -> float:
    """A rough log likelihood ratio of the cues, moved whole or in four parts."""
    sums = evidence.at_every_shift(np.array_split(in_steps(spans_s), 4))  # [part, shift]
    of_parts = sums.max(axis=1) ** 2 / (len(spans_s) / 4) / 2
    of_whole = sums.sum(axis=0).max() ** 2 / len(spans_s) / 2
    return float(of_whole + of_parts.sum())


def _lay_out(evidence: Evidence, spans_s: Floats, scale: float, strength: float) -> Layout:
    """`strength` is d, the mean score that rightly placed cues are taken to have."""
    spans = in_steps(scale * spans_s)
    cost = PIECE_COST - _log_odds_of_break(spans)
    unmoved_cost = UNMOVED_COST if scale == 1 else PIECE_COST
    pieces = best_pieces(evidence.score, spans, _room(spans), cost / strength, unmoved_cost / strength)
    if not pieces:
        return Layout(scale, pieces, 0.0, np.inf)
    pieces = _without_detours(evidence, spans, _joined(_widened(evidence, spans, pieces)))
    score = float(np.linalg.norm([max(evidence.of_run(placed_spans(spans, [piece])), 0) for piece in pieces]))
    drift = abs(1 - 1 / scale) * np.ptp(spans)
    scale_cost = 0.0 if scale == 1 else _SCALE_COST + _SLIGHT_SCALE_COST * (drift < NEARLY_IN_STEP / 2)
    first_cost = unmoved_cost if abs(pieces[0].shift) <= _OVERLAP else PIECE_COST
    costs = scale_cost + first_cost + sum(cost[piece.first] for piece in pieces[1:])
    return Layout(scale, pieces, score, costs)


def _log_odds_of_break(spans: Ints) -> Floats:
    """[cue]: a break is likelier before a cue the longer the time since the last."""
    interval = np.maximum(np.diff(spans[:, 0]), 1)
    return np.append(0, np.clip(np.log(interval / interval.mean()), -1, 3))


def _room(spans: Ints) -> Ints:
    until = np.minimum(spans[:, 1], np.append(spans[1:, 0], spans[-1, 1]))
    return np.maximum(until - spans[:, 0] - _OVERLAP, 0)


def placed_spans(spans: Ints, pieces: Sequence[Piece]) -> Ints:
    return np.concatenate([spans[piece.first : piece.stop] + piece.shift for piece in pieces])


def _widened(evidence: Evidence, spans: Ints, pieces: list[Piece]) -> list[Piece]:
    """Cues outside the pieces join a piece next to them, if there is room for them all."""
    room = _room(spans)
    odds = _log_odds_of_break(spans)
    wide = [replace(pieces[0], first=int((spans[: pieces[0].first, 1] + pieces[0].shift <= 0).sum()))]
    for after in pieces[1:]:
        before = wide[-1]
        between = spans[before.stop : after.first]
        split = np.arange(before.stop, after.first + 1)  # the first cue to go with the later piece
        preference = evidence.of_cues(between + before.shift) - evidence.of_cues(between + after.shift)
        merit = np.append(0, np.cumsum(preference)) + odds[split]
        has_room = spans[split - 1, 0] + room[split - 1] + before.shift <= spans[split, 0] + after.shift + _OVERLAP
        if has_room.any():
            best = int(split[has_room][merit[has_room].argmax()])
            wide[-1] = replace(before, stop=best)
            after = replace(after, first=best)
        wide.append(after)
    last = wide[-1]
    wide[-1] = replace(last, stop=last.stop + int((spans[last.stop :, 0] + last.shift < evidence.steps).sum()))
    return wide


def _joined(pieces: list[Piece]) -> list[Piece]:
    """A few cues that are a little off their neighbours were timed loosely, and follow no break."""
    joined = pieces[:1]
    for piece in pieces[1:]:
        last = joined[-1]
        shorter, longer = sorted((last, piece), key=lambda each: each.stop - each.first)
        is_near = last.stop == piece.first and abs(last.shift - piece.shift) <= NEARLY_IN_STEP
        if is_near and shorter.stop - shorter.first < SHORT_RUN:
            joined[-1] = Piece(last.first, piece.stop, longer.shift)
        else:
            joined.append(piece)
    return joined


def _without_detours(evidence: Evidence, spans: Ints, pieces: list[Piece]) -> list[Piece]:
    """Breaks seldom cancel, so cues between two pieces of one shift share it, unless they surely lie elsewhere."""
    kept: list[Piece] = []
    for piece in pieces:
        alike = [index for index, earlier in enumerate(kept) if abs(earlier.shift - piece.shift) <= 1]
        detour = kept[alike[-1] + 1 :] if alike else []
        if detour and evidence.of_run(placed_spans(spans, detour)) < BEYOND_CHANCE:
            kept[alike[-1] :] = [replace(kept[alike[-1]], stop=piece.stop)]
        else:
            kept.append(piece)
    return kept
