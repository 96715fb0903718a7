"""cast.txt: a character a line, as `Name, other names`."""

import csv
import logging
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from facenamer.script import Character
from facenamer.text.cast.catalogues import first_name_first, is_catalogue
from facenamer.text.cast.names import RESERVED
from facenamer.text.cast.pasted import SaidNames, character_rows
from facenamer.text.lexicon import SUFFIXES
from facenamer.text.limits import MAX_CAST, MAX_CAST_BYTES, MAX_NAME_CHARACTERS, check_count, read_limited
from facenamer.text.words import fold, tidy

log = logging.getLogger(__name__)

_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_SEPARATOR_OUTSIDE_QUOTES = re.compile(r'("[^"]*")|[;\t]|: | [/|] ')
_REMARK_OUTSIDE_QUOTES = re.compile(r'("[^"]*")| (?:#|[-–—]) .*')
_QUOTED_CELL = re.compile(r'(?<![^\n,;\t]) ?"(?:[^"]|""){1,400}"(?![^\n,;\t])')
_MAX_LINE_CHARACTERS = 20 * MAX_NAME_CHARACTERS


def read_cast(path: Path, said: SaidNames | None = None) -> tuple[Character, ...]:
    """Lines with one first form are one character. `said` tells characters from actors in a pasted list."""
    text = unicodedata.normalize("NFC", read_limited(path, MAX_CAST_BYTES)).replace("\xa0", " ")
    text = _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", "/"), text)  # a spreadsheet's cell of several lines
    rows = [row.strip() for row in text.split("\n")]
    rows = [_BULLET.sub("", row) for row in rows if row and not row.startswith("#")]
    check_count(path, max(map(len, rows), default=0), _MAX_LINE_CHARACTERS, "characters in one line")
    rows = character_rows(rows, said or SaidNames())
    lines = list(filter(None, map(_forms, rows)))
    if is_catalogue(lines):
        lines = list(map(first_name_first, lines))
    forms_by_name: dict[str, list[str]] = {}
    for forms in lines:
        check_count(path, max(map(len, forms)), MAX_NAME_CHARACTERS, "characters in one name")
        if forms[0].casefold() in RESERVED:
            forms.insert(0, f"{forms[0]} (character)")
            log.info("%s: '%s' is a label of facenamer's, so the character is called '%s'", path, forms[1], forms[0])
        if len(forms) > 1 and len(forms_by_name.get(forms[0].casefold(), ())) > 1:
            log.warning("%s: the lines that start with '%s' are one character; write first names first", path, forms[0])
        forms_by_name.setdefault(forms[0].casefold(), []).extend(forms)
    check_count(path, len(forms_by_name), MAX_CAST, "characters in the cast")
    cast = tuple(character_of(forms) for forms in forms_by_name.values())
    if len(cast) == 1 and len(cast[0].aliases) > 1:
        log.warning("%s: its one line is read as one character, %s; give each character a line", path, cast[0].name)
    return cast


def character_of(forms: Iterable[str]) -> Character:
    distinct: dict[str, str] = {}
    for form in forms:
        distinct.setdefault(form.casefold(), form)
    name, *aliases = distinct.values()
    return Character(name, tuple(aliases))


def merge_casts(first: Iterable[Character], second: Iterable[Character]) -> tuple[Character, ...]:
    """A character of `second` that lists one of `first`'s first forms, or whose own is listed there, is that one."""
    forms = {character.name: [character.name, *character.aliases] for character in first}
    added: dict[str, Character] = {}
    first_forms = {name.casefold(): name for name in forms}
    listed = {form.casefold(): name for name, known in forms.items() for form in known} | first_forms
    for character in second:
        own = [character.name, *character.aliases]
        matches = [listed.get(own[0].casefold()), *(first_forms.get(form.casefold()) for form in own)]
        name = next(filter(None, matches), character.name)
        if name not in forms:
            added[name] = character
        forms.setdefault(name, []).extend(own)
    return with_forms(added, forms.values())


def with_forms(known: Mapping[str, Character], forms: Iterable[Iterable[str]]) -> tuple[Character, ...]:
    """A character for each one's forms, with all else that is `known` of them by name."""
    return tuple(replace(known.get(each.name, each), aliases=each.aliases) for each in map(character_of, forms))


def format_cast(cast: Iterable[Character]) -> str:
    """The text of a cast.txt that reads back as `cast`."""
    return "".join(", ".join(map(_quoted, (character.name, *character.aliases))) + "\n" for character in cast)


def _forms(row: str) -> list[str]:
    row = _REMARK_OUTSIDE_QUOTES.sub(lambda match: match[1] or "", row)
    row = _SEPARATOR_OUTSIDE_QUOTES.sub(lambda match: match[1] or ",", row)
    row = re.sub(r'(^|,)\s*“([^”"]*)”\s*(?=,|$)', r'\1"\2"', row)
    forms: list[str] = []
    for form in filter(None, map(tidy, next(csv.reader([row], skipinitialspace=True), []))):
        is_in_brackets = bool(forms) and '"' not in row and forms[-1].count("(") > forms[-1].count(")")
        if is_in_brackets or (forms and fold(form.replace(".", "")) in SUFFIXES):
            forms[-1] += f", {form}"
        else:
            forms.append(form)
    return forms


def _quoted(form: str) -> str:
    reads_back = _forms(form) == [form] and _forms(f"a, {form}, b") == ["a", form, "b"]
    is_pasted = character_rows([form], SaidNames()) != [form] or _BULLET.match(form)
    is_safe = reads_back and not is_pasted and not form.startswith("#") and '"' not in form
    return form if is_safe else '"' + form.replace('"', '""') + '"'
