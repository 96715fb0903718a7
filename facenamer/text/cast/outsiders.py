"""People whom the dialogue calls by name, and whom the cast list lacks.

A namer that knows only the list gives their faces to their listed relatives and companions.
"""

from collections.abc import Sequence
from dataclasses import replace

from facenamer.script import Character, Line, Script
from facenamer.text.cast.discovery import discover_cast
from facenamer.text.cast.forms import Forms
from facenamer.text.cast.spelling import key_of, parse_names, respelled

_TAKES_PART = 0.8  # endearments and exclamations lie below it, and would only blur the listed names


def find_outsiders(cast: Sequence[Character], episodes: Sequence[Sequence[Line]]) -> tuple[Character, ...]:
    """Neither their names nor their first names fit anybody of the cast. "Mrs. Lee" may be any listed Lee."""
    forms = Forms(cast)

    def is_listed(found: Character) -> bool:
        names = [parsed for entry in (found.name, *found.aliases) for parsed in parse_names(entry)]
        # The surname of Ann Lee may be a listed relative's. A listed plain Lee is she herself.
        surnames = {parsed.parts[-1:] for parsed in names if len(parsed.parts) > 1}
        names = [parsed for parsed in names if parsed.parts not in surnames or forms.listing(parsed.parts)]
        keys = [key for parsed in names for key in (parsed.key, parsed.parts[:1]) if key]
        return any(forms.meanings(key_of([respelled(word, forms.words) for word in key])) for key in keys)

    likely = (each for each in discover_cast(episodes) if each.takes_part >= _TAKES_PART and not each.is_only_titled)
    return tuple(each for each in likely if not is_listed(each))


def with_outsiders_apart(script: Script, outsiders: Sequence[Character]) -> Script:
    """Of a script that was annotated as if they were in the cast."""
    names = {each.name for each in outsiders}
    of_cast = []
    of_outsiders = []
    meant = set()
    for mention in script.mentions:
        meanings = [mention.name, *(name for name, _ in mention.meanings)]
        meant.update(meanings)
        if listed := next((name for name in meanings if name not in names), None):
            of_cast.append(mention if listed == mention.name else replace(mention, name=listed))
        else:
            of_outsiders.append(mention)
    own = tuple(each for each in outsiders if each.name in meant)
    return replace(script, mentions=tuple(of_cast), outsiders=own, outsider_mentions=tuple(of_outsiders))
