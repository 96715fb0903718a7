from itertools import product

import numpy as np
import pytest

from facenamer.text.sync.pieces import best_pieces

STEPS = 9
PENALTY = 1.0
UNMOVED_PENALTY = 0.25


def total(places, score, spans, room):
    """Of a start for each cue, or None to leave it out. Minus infinity where that breaks a rule."""
    value, last = 0.0, None
    for cue, place in enumerate(places):
        if place is None:
            continue
        end = place + spans[cue, 1] - spans[cue, 0]
        goes_on = last == cue - 1 and place - places[last] == spans[cue, 0] - spans[last, 0]
        if end >= STEPS or (not goes_on and last is not None and place < places[last] + room[last]):
            return -np.inf
        penalty = UNMOVED_PENALTY if cue == 0 and place == spans[0, 0] else PENALTY
        value += score[0, place] + score[1, end] - (0 if goes_on else penalty)
        last = cue
    return value


@pytest.mark.parametrize("seed", range(25))
def test_no_layout_beats_the_one_found(seed):
    random = np.random.default_rng(seed)
    starts = np.cumsum(random.integers(0, 4, 4))
    spans = np.stack([starts, starts + random.integers(0, 3, 4)], axis=1)
    room = np.minimum(spans[:, 1] - starts, np.append(np.diff(starts), 9))
    score = random.normal(size=(2, STEPS))
    places = [None] * 4
    for piece in best_pieces(score, spans, room, np.full(4, PENALTY), UNMOVED_PENALTY):
        places[piece.first : piece.stop] = starts[piece.first : piece.stop] + piece.shift
    best = max(total(each, score, spans, room) for each in product([None, *range(STEPS)], repeat=4))
    assert total(places, score, spans, room) == pytest.approx(best, abs=1e-4)
