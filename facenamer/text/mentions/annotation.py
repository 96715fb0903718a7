"""All that a show's words say of its people."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from facenamer.script import Character, Direction, Script
from facenamer.settings.text import TextSettings
from facenamer.text.cast.sexes import with_sexes
from facenamer.text.mentions.finding import MentionFinder
from facenamer.text.mentions.sex_evidence import find_epithets


def annotate(
    scripts: Mapping[str, Script], cast: Sequence[Character], spoken_of: Sequence[Character], settings: TextSettings
) -> tuple[tuple[Character, ...], dict[str, Script]]:
    """The cast with its sexes, and the scripts with mentions, epithets, turn changes and the directions' names.

    `spoken_of` is the part of the cast whose names are looked for in the text.
    """
    finder = MentionFinder([script.lines for script in scripts.values()], spoken_of)

    def with_names(direction: Direction) -> Direction:
        return replace(direction, names=finder.names_in(direction.text))

    annotated = {
        episode: replace(
            script,
            mentions=finder.mentions(index, settings),
            epithets=find_epithets(script.lines),
            directions=tuple(map(with_names, script.directions)),
        )
        for index, (episode, script) in enumerate(scripts.items())
    }
    return with_sexes(cast, finder.sex_evidence), annotated
