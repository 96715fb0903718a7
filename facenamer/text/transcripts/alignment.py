"""Dynamic time warping of one sequence of words to another, in near linear time and memory.

Runs of words that occur once in each sequence are anchors, and their longest ordered chain cuts the problem into
short stretches. Each stretch is warped exactly, inside a band if it is still long. Long runs that the chain passed
over are anchors too, which finds scenes that were moved.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import Indel

Pair = tuple[int, int]

SKIP_COST = 0.6
BREAK_COST = 0.25  # pairing a word that opens a line with one that does not open a sentence, or the reverse
_BAND = 40
_UNRELATED_SHARE = 0.1
_EXACT_CELLS = 400  # a larger stretch is searched for anchors of its own first


def align(
    said: Sequence[str], written: Sequence[str], said_opens: Sequence[bool], written_opens: Sequence[bool]
) -> list[Pair]:
    """Pairs (index in `said`, index in `written`), equal words or not, in the order of `said`."""
    candidates = _unique_runs(said, written, 3)
    anchors = _with_moved_scenes(_chain(candidates, 3), candidates)
    if len(anchors) < _UNRELATED_SHARE * (min(len(said), len(written)) - 100):
        return anchors  # warping unrelated texts is slow, and tells nothing
    pairs: list[Pair] = []

    def fill(start: Pair, stop: Pair, run: int) -> None:
        rows, columns = slice(start[0] + 1, stop[0]), slice(start[1] + 1, stop[1])
        height, width = stop[0] - start[0] - 1, stop[1] - start[1] - 1
        if height <= 0 or width <= 0:
            return
        if height * width > _EXACT_CELLS and run > 1 and width < 50 * height + 200:
            inner = _chain(_unique_runs(said[rows], written[columns], run), run)
            fill_between([start, *((i + rows.start, j + columns.start) for i, j in inner), stop], run - 1)
        elif width < 50 * height + 200:
            path = warp(said[rows], written[columns], said_opens[rows], written_opens[columns])
            pairs.extend((i + rows.start, j + columns.start) for i, j in path)

    def fill_between(points: list[Pair], run: int) -> None:
        for start, stop in pairwise(points):
            if stop[0] - start[0] > 1:
                fill(start, stop, run)
            pairs.append(stop)
        pairs.pop()

    fill_between([(-1, -1), *anchors, (len(said), len(written))], 3)
    return pairs


def warp(
    said: Sequence[str], written: Sequence[str], said_opens: Sequence[bool], written_opens: Sequence[bool]
) -> list[Pair]:
    """The pairs on the cheapest path. It keeps within a band around the diagonals from both corners."""
    height, width = len(said), len(written)
    reach = _BAND + min(abs(width - height), 4 * _BAND) + width // height
    unreached = float("inf")
    low, costs = 0, [SKIP_COST * j for j in range(min(width, reach) + 1)]
    history: list[tuple[int, bytearray]] = []
    for i, (word, opens) in enumerate(zip(said, said_opens, strict=True), 1):
        centre = i * width // height
        new_low, high = max(centre - reach, 0), min(centre + reach, width)
        above = [unreached, *costs, *[unreached] * (high - low - len(costs) + 1)]  # column j is above[j - low + 1]
        costs, moves, left = [], bytearray(), unreached
        for j in range(new_low, high + 1):
            best, move = above[j - low + 1] + SKIP_COST, 1
            if left + SKIP_COST < best:
                best, move = left + SKIP_COST, 2
            diagonal = above[j - low]
            if diagonal < best:
                diagonal += pair_cost(word, written[j - 1]) + BREAK_COST * (opens != written_opens[j - 1])
                if diagonal <= best:
                    best, move = diagonal, 0
            costs.append(left := best)
            moves.append(move)
        history.append((low := new_low, moves))
    path, i, j = [], height, width
    while i and j:
        low, moves = history[i - 1]
        move = moves[j - low]
        i, j = i - (move != 2), j - (move != 1)
        if move == 0:
            path.append((i, j))
    return path[::-1]


def pair_cost(one: str, other: str) -> float:
    """0 for the same word, 1 for unrelated ones, and between for two spellings (ok, okay; gonna, going)."""
    return 0.0 if one == other else _spelling_cost(one, other) if one[0] == other[0] else 1.0


@lru_cache(maxsize=1 << 16)
def _spelling_cost(one: str, other: str) -> float:
    distance = Indel.normalized_distance(one, other)
    return distance if distance <= 0.45 else 0.95


def _unique_runs(said: Sequence[str], written: Sequence[str], length: int) -> list[Pair]:
    def starts(words: Sequence[str]) -> dict[tuple[str, ...], int]:
        found: dict[tuple[str, ...], int] = {}
        for index, run in enumerate(zip(*(words[k:] for k in range(length)), strict=False)):
            found[run] = -1 if run in found else index
        return found

    there = starts(written)
    return [(i, j) for run, i in starts(said).items() if i >= 0 and (j := there.get(run, -1)) >= 0]


def _longest_rising(candidates: Sequence[Pair]) -> list[Pair]:
    tails: list[int] = []
    tail_rows: list[int] = []
    parent: list[int] = []
    for row, (_, j) in enumerate(candidates):
        place = bisect_left(tails, j)
        parent.append(tail_rows[place - 1] if place else -1)
        tails[place : place + 1], tail_rows[place : place + 1] = [j], [row]
    chain, row = [], tail_rows[-1] if tails else -1
    while row >= 0:
        chain.append(candidates[row])
        row = parent[row]
    return chain[::-1]


def _chain(candidates: Sequence[Pair], length: int) -> list[Pair]:
    """The words of the longest ordered chain of runs."""
    pairs, last_i, last_j = [], -1, -1
    for i, j in _longest_rising(candidates):
        for step in range(max(last_i - i + 1, last_j - j + 1, 0), length):
            last_i, last_j = i + step, j + step
            pairs.append((last_i, last_j))
    return pairs


def _with_moved_scenes(anchors: list[Pair], candidates: list[Pair]) -> list[Pair]:
    """Add long runs that the chain passed over because they stand elsewhere in the transcript."""
    taken_said, taken_written = {i for i, _ in anchors}, {j for _, j in anchors}
    free = {(i, j) for i, j in candidates if i + 1 not in taken_said and j + 1 not in taken_written}
    moved: dict[int, int] = {}
    for i, j in sorted(free):
        if all((i + step, j + step) in free for step in range(1, 4)):  # six words on end are no accident
            moved.update((i + step, j + step) for step in range(6) if i + step not in taken_said)
    return sorted([*anchors, *moved.items()])
