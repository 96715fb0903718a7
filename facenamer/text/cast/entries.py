"""The names inside one entry of a cast list: `Ann 'Red' Lee`, `Ann Lee/Red Fox`, `Ann Lee (The Fox)`, `A.J. Lee`."""

import re
from typing import NamedTuple

from facenamer.text.lexicon import AGES, ROLES
from facenamer.text.vocabulary import may_be_name
from facenamer.text.words import folded_words, tidy

_ALSO_KNOWN_AS = r"(?i:aka|a\.k\.a\.?|alias|also known as)"
_BETWEEN_NAMES = re.compile(rf"(?<=\w\w)/(?=\w\w)| {_ALSO_KNOWN_AS} ")
_OTHER_NAME_IN_BRACKETS = re.compile(rf" \({_ALSO_KNOWN_AS} ([^()]+)\)")
_BIRTH_NAME = re.compile(r",? \(?n[ée]e? ([^()]+)\)?$")
_QUOTED = re.compile(r"(?<!\S)[\"“„'‘](\w.*?)[\"”“'’](?!\S)")
_BRACKETS_INSIDE = re.compile(r"(?<=\S) \(([A-ZÀ-Þ][^()]*)\)(?= \w)")
_BRACKETS_AT_END = re.compile(r" \(((?:the )?[A-ZÀ-Þ][^()\d'’,]*)\)$")
_INITIALS = re.compile(r"((?:[A-Z]\. ?){2,3})(?: ?\S+)?")
_THE = re.compile(r"(?i)^the ")


class Entry(NamedTuple):
    names: list[str]  # the main one first
    noted: list[str]  # in brackets after it, where an actor, a place or a relative may stand as well


def read_entry(entry: str) -> Entry:
    others = []

    def take(match: re.Match[str]) -> str:
        others.append(match[1])
        return ""

    text = entry
    for pattern in (_OTHER_NAME_IN_BRACKETS, _QUOTED, _BRACKETS_INSIDE):
        text = tidy(pattern.sub(take, text))
    if birth := _BIRTH_NAME.search(text):
        text = text[: birth.start()]
        others.append(f"{text.partition(' ')[0]} {birth[1]}")
    noted = []
    if (note := _BRACKETS_AT_END.search(text)) and _could_be_name(note[1]):
        text = text[: note.start()]
        noted.append(_THE.sub("", note[1]))
    names = [name for name in (*_BETWEEN_NAMES.split(text), *others) if name]
    return Entry([*names, *(short for name in names for short in _short_forms(name))], noted)


def _could_be_name(note: str) -> bool:
    """Unlike Young, Guard and Flashback."""
    words = folded_words(note)
    if words[0] in AGES or words[-1] in ROLES:
        return False
    return len(words) > 1 or may_be_name(words[0])


def _short_forms(name: str) -> list[str]:
    if initials := _INITIALS.fullmatch(name):
        return [initials[1].strip(), re.sub(r"\W", "", initials[1])]
    if re.fullmatch("[A-Z]{2}", name):
        return [f"{name[0]}.{name[1]}."]
    return [_THE.sub("", name)] if _THE.match(name) else []
