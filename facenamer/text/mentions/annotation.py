"""All that a show's words say of its people."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from facenamer.script import Character, Line, Script
from facenamer.settings.text import TextSettings
from facenamer.text.cast.sexes import with_sexes
from facenamer.text.mentions.finding import MentionFinder
from facenamer.text.mentions.sex_evidence import find_epithets
from facenamer.text.reading import EpisodeText
from facenamer.text.turns import turn_changes
from facenamer.text.unspaced import Spacer


def annotate(
    scripts: Mapping[str, Script], cast: Sequence[Character], spoken_of: Sequence[Character], settings: TextSettings
) -> tuple[tuple[Character, ...], dict[str, Script]]:
    """The cast with its sexes, and the scripts with mentions, epithets, turn changes and the directions' names.

    `spoken_of` is the part of the cast whose names are looked for in the text.
    """
    texts = [EpisodeText.of(script.lines) for script in scripts.values()]
    spacer = Spacer(spoken_of)
    finder = MentionFinder([_with_spaces(text, spacer) for text in texts], spoken_of)
    annotated = {}
    for index, (episode, script) in enumerate(scripts.items()):
        changes = zip(script.lines, turn_changes(texts[index]), strict=True)
        directions = (replace(each, names=finder.names_in(spacer.text(each.text))) for each in script.directions)
        annotated[episode] = replace(
            script,
            lines=tuple(_with_turn_change(line, change) for line, change in changes),
            mentions=finder.mentions(index, settings),
            epithets=find_epithets(texts[index]),
            directions=tuple(directions),
        )
    return with_sexes(cast, finder.sex_evidence), annotated


def _with_spaces(text: EpisodeText, spacer: Spacer) -> EpisodeText:
    lines = spacer.lines(text.lines)
    return text if lines is text.lines else EpisodeText.of(lines)


def _with_turn_change(line: Line, probability: float) -> Line:
    """Three times as fast as dataclasses.replace, which would be a fifth of the time to annotate."""
    copy = object.__new__(Line)
    copy.__dict__.update(line.__dict__, new_speaker=probability)
    return copy
