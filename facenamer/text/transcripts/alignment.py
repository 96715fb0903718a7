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

Pair = tuple[int, int]  # a word's index in `said`, and one in `written`

SKIP_COST = 0.6
BREAK_COST = 0.25  # pairing a word that opens a line with one that does not open a sentence, or the reverse
_BAND = 40
_UNRELATED_SHARE = 0.1
_EXACT_CELLS = 400  # a larger stretch is searched for anchors of its own first
_PAIR, _SKIP_SAID, _SKIP_WRITTEN = range(3)  # the moves of a path


def align(
    said: Sequence[str], written: Sequence[str], said_opens: Sequence[bool], written_opens: Sequence[bool]
) -> list[Pair]:
    """Pairs of words, equal or not, in the order of `said`."""
    candidates = _unique_runs(said, written, 3)
    anchors = _with_moved_scenes(_chain(candidates, 3), candidates)
    if len(anchors) < _UNRELATED_SHARE * (min(len(said), len(written)) - 100):
        return anchors  # warping unrelated texts is slow, and tells nothing
    pairs: list[Pair] = []

    def fill(start: Pair, stop: Pair, run: int) -> None:
        rows = slice(start[0] + 1, stop[0])
        columns = slice(start[1] + 1, stop[1])
        height = rows.stop - rows.start
        width = columns.stop - columns.start
        if height <= 0 or not 0 < width < 50 * height + 200:
            return
        if height * width > _EXACT_CELLS and run > 1:
            inner = _chain(_unique_runs(said[rows], written[columns], run), run)
            fill_between([start, *((i + rows.start, j + columns.start) for i, j in inner), stop], run - 1)
        else:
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
    height = len(said)
    width = len(written)
    reach = _BAND + min(abs(width - height), 4 * _BAND) + width // height
    unreached = float("inf")
    costs = [SKIP_COST * j for j in range(min(width, reach) + 1)]  # of the latest row, within its band
    band_starts = [0]  # [row]
    moves = [bytearray()]  # [row][column within the band]
    for i, (word, opens) in enumerate(zip(said, said_opens, strict=True), 1):
        centre = i * width // height
        band = range(max(centre - reach, 0), min(centre + reach, width) + 1)
        low = band_starts[-1]
        above = [unreached, *costs, *[unreached] * (band.stop - low - len(costs))]  # column j is above[j - low + 1]
        costs = []
        row_moves = bytearray()
        left = unreached
        for j in band:
            best = above[j - low + 1] + SKIP_COST
            move = _SKIP_SAID
            if left + SKIP_COST < best:
                best = left + SKIP_COST
                move = _SKIP_WRITTEN
            diagonal = above[j - low]
            if diagonal < best:
                diagonal += pair_cost(word, written[j - 1]) + BREAK_COST * (opens != written_opens[j - 1])
                if diagonal <= best:
                    best = diagonal
                    move = _PAIR
            costs.append(best)
            row_moves.append(move)
            left = best
        band_starts.append(band.start)
        moves.append(row_moves)

    path = []
    i = height
    j = width
    while i and j:
        move = moves[i][j - band_starts[i]]
        i -= move != _SKIP_WRITTEN
        j -= move != _SKIP_SAID
        if move == _PAIR:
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
    """The longest subsequence that rises in `written`, by patience sorting."""
    ends: list[int] = []  # [length - 1], the row at which the best chain of that length ends
    parent: list[int] = []  # [row], the row before it in its chain, or -1
    column = [j for _, j in candidates]
    for row, j in enumerate(column):
        place = bisect_left(ends, j, key=column.__getitem__)
        parent.append(ends[place - 1] if place else -1)
        ends[place : place + 1] = [row]
    chain = []
    row = ends[-1] if ends else -1
    while row >= 0:
        chain.append(candidates[row])
        row = parent[row]
    return chain[::-1]


def _chain(candidates: Sequence[Pair], length: int) -> list[Pair]:
    """The words of the longest ordered chain of runs."""
    pairs = [(-1, -1)]
    for i, j in _longest_rising(candidates):
        last_i, last_j = pairs[-1]
        for step in range(max(last_i - i + 1, last_j - j + 1, 0), length):
            pairs.append((i + step, j + step))
    return pairs[1:]


def _with_moved_scenes(anchors: list[Pair], candidates: list[Pair]) -> list[Pair]:
    """Add long runs that the chain passed over because they stand elsewhere in the transcript."""
    taken_said = {i for i, _ in anchors}
    taken_written = {j for _, j in anchors}
    free = {(i, j) for i, j in candidates if i + 1 not in taken_said and j + 1 not in taken_written}
    moved: dict[int, int] = {}
    for i, j in sorted(free):
        if all((i + step, j + step) in free for step in range(1, 4)):  # six words on end are no accident
            moved.update((i + step, j + step) for step in range(6) if i + step not in taken_said)
    return sorted([*anchors, *moved.items()])
