"""Cast lists in which an actor and a character have a row each, as a page of portraits is copied."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress, pairwise

_FURNITURE_USES = 3  # a row that comes so often, as "Main role" does, is nobody
_LEADS = 20  # rows; further down, characters are hardly said either
_SLIP_COST = 1.5  # in said names, for two rows of one kind on end
_LEAST_SAID = 3
# By whether a row is taken for a character, and whether it is said.
_MERIT = {
    (True, True): 1.0,
    (True, False): -0.01,
    (False, True): -0.5,
    (False, False): 0.0,
}


def stacked_characters(rows: Sequence[str], is_said: Callable[[str], bool], has_notes: bool) -> list[str]:
    """Every other row, if only those are said; else nothing. `has_notes` says that notes stood between the rows."""
    # A portrait's description begins with the name that follows it.
    names = [row for row, after in zip(rows, [*rows[1:], "\n"], strict=True) if not f"{row} ".startswith(f"{after} ")]
    uses = Counter(names)
    names = [name for name in names if uses[name] < _FURNITURE_USES]
    said = list(map(is_said, names))
    is_character = _alternation(said)
    said_characters = sum(compress(said[:_LEADS], is_character))
    said_actors = sum(said[:_LEADS]) - said_characters
    slips = sum(one == other for one, other in pairwise(is_character[:_LEADS]))
    actors = [name for name, is_kept in zip(names, is_character, strict=True) if not is_kept]
    are_full_names = sum(" " in actor for actor in actors) >= 0.7 * len(actors)
    if not are_full_names or said_characters - _SLIP_COST * slips < max(_LEAST_SAID, 3 * said_actors):
        return []
    characters = list(compress(names, is_character))
    if has_notes or len(rows) - len(names) >= _FURNITURE_USES:
        return characters
    # A plain list may alternate by chance, so nobody is dropped whom the dialogue names apart from the others.
    taken = {word for name in characters for word in name.split()}
    return [name for name in names if name in characters or is_said(" ".join(set(name.split()) - taken))]


def _alternation(said: Sequence[bool]) -> list[bool]:
    """Which rows are characters, with the most said ones for the fewest slips (Viterbi)."""
    paths: dict[bool, tuple[float, list[bool]]] = {False: (0.0, []), True: (0.0, [])}  # by the kind of the last row
    for is_said in said:
        grown = {}
        for kind in (False, True):
            slipped = (paths[kind][0] - _SLIP_COST, paths[kind][1])
            score, path = max(paths[not kind], slipped)
            grown[kind] = (score + _MERIT[kind, is_said], [*path, kind])
        paths = grown
    return max(paths.values())[1]
