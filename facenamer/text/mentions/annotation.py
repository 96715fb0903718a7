"""All that a show's words say of its people."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from facenamer.script import Character, Script
from facenamer.settings.text import TextSettings
from facenamer.text.grammar import ENGLISH
from facenamer.text.mentions.finding import find_mentions, spotter_for
from facenamer.text.mentions.spotting import Casing, Words


def annotate(
    scripts: Mapping[str, Script], cast: Sequence[Character], spoken_of: Sequence[Character], settings: TextSettings
) -> tuple[tuple[Character, ...], dict[str, Script]]:
    """The cast with its sexes, and the scripts with mentions, epithets, turn changes and the directions' names.

    `spoken_of` is the part of the cast whose names are looked for in the text.
    """
    spotter = spotter_for(tuple(spoken_of), ENGLISH)
    annotated = {}
    for episode, script in scripts.items():
        directions = []
        for direction in script.directions:
            spots = spotter.spots(Words.of(direction.text), Casing(True))
            names = dict.fromkeys(spot.name for spot in spots if not spot.is_nickname)
            directions.append(replace(direction, names=tuple(names)))
        mentions = find_mentions(script.lines, spoken_of, settings)
        annotated[episode] = replace(script, mentions=mentions, directions=tuple(directions))
    return tuple(cast), annotated
