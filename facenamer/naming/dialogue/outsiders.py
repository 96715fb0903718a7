"""People who are called by name and are not in the cast list compete for faces like anybody, and stay `unknown`."""

from dataclasses import replace

import numpy as np

from facenamer.episode import Naming, Show, Turn
from facenamer.footage import Floats


def with_outsiders(show: Show) -> Show:
    """They follow the cast. One whose name the user has typed since is in it already."""
    by_name = {each.name: each for episode in show.episodes for each in episode.script.outsiders}
    outsiders = [each for name, each in by_name.items() if name not in show.names]
    return replace(show, cast=(*show.cast, *outsiders)) if outsiders else show


def outsiders_as_unknown(probability: Floats, in_cast: int) -> Floats:
    """[row, name + unknown], from probabilities in which outsiders follow the `in_cast` names."""
    return np.column_stack([probability[:, :in_cast], probability[:, in_cast:].sum(axis=1)])


def without_outsiders(naming: Naming, names: tuple[str, ...]) -> Naming:
    """A naming of `with_outsiders(show)` over the show's own `names`."""
    listed = len(names) - 1
    outsiders = set(naming.names[listed:-1])
    if not outsiders:
        return naming

    def closed(speaker: str, turn: Turn) -> Turn:
        turn = replace(turn, addressee="") if turn.addressee in outsiders else turn
        return Turn(addressee=turn.addressee) if speaker in outsiders else turn

    likeliest = np.array(naming.names, dtype=object)[naming.probability.argmax(axis=1)]
    return replace(
        naming,
        names=names,
        probability=outsiders_as_unknown(naming.probability, listed),
        reasons={name: lines for name, lines in naming.reasons.items() if name not in outsiders},
        speakers=tuple(tuple("" if name in outsiders else name for name in episode) for episode in naming.speakers),
        turns=tuple(tuple(map(closed, *episode)) for episode in zip(naming.speakers, naming.turns, strict=True)),
        outsiders={name: float((likeliest == name).mean()) for name in sorted(outsiders.intersection(likeliest))},
    )
