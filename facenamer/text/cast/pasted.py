"""Cast lists pasted from the web: rows with an actor, a character and notes, in any order.

No site has a parser here. Rows are cut into columns, and the characters' column is the one whose names are said.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import permutations, zip_longest

from facenamer.text.cast.markup import plain_rows
from facenamer.text.cast.stacked import stacked_characters
from facenamer.text.lexicon import PARTICLES, TITLES
from facenamer.text.vocabulary import is_common
from facenamer.text.words import WORD, fold, folded_words, tidy

_NOTES = re.compile(
    r"(?i)\(?\b\d+ (?:episodes?|eps?)\b.*|\[\w{1,2}\]"
    r"| ?\((?:voice|uncredited|archive|credit only|as |seasons? \d|main|recurring|guest)[^()]*\)"
)
_NO_NAME = re.compile(
    r"(?i)[-\d\s|:.,–…+•]*|(?:(?:series|top|main|full|guest|recurring|co|also|special)[ -])+"
    r"(?:cast|characters|starring|stars?)(?: & crew| \d+)?:?|starring:?"
)
_PLAIN_HEADING = re.compile(r"(?i)sep=.?|(?:names?|characters?|cast(?: list)?):?(?:\s*[,;\t].*)?")
_SHOW_TITLE = re.compile(
    r'(?i)[^",;|\t]*(?:\b(?:cast|characters)(?: list| (?:&|and) crew)?:?|\bseason \d+:?|\bs\d+e\d+|'
    r"\((?:tv [^()]*|(?:19|20)\d\d(?:[-–] ?\d*)?)\))|(?:the )?(?:cast|characters) (?:of|in|from|for) [^;|\t]*"
)
_ROW_MARK = re.compile(r"^(?:\.{3}|…|as|(?i:(?:played|portrayed|voiced) by:?)) +")
_ACTOR_FIRST = r" as | plays |\s*(?:\.{3,}|…)\s*"
_ACTOR_LAST = r",? \(?(?:played|portrayed|voiced) by "
_BETWEEN_COLUMNS = re.compile(rf"{_ACTOR_FIRST}|{_ACTOR_LAST}|\t| ?\| ?| [-–—=] |[–—]|: |;| {{2,}}")
_NAME_IN_BRACKETS = re.compile(r"(.+?) [(\[]([^()]+ [^()]+)[)\]]")
_CHANGE_OF_CASE = re.compile(r"(?<=[a-zà-ÿ]) (?=[A-ZÀ-Þ]{3})|(?<=[A-ZÀ-Þ]{3}) (?=[A-ZÀ-Þ][a-zà-ÿ])")
_QUOTED_NICKNAME = re.compile(r"(?<=\w )[\"“'](\w[\w .]*)[\"”'](?= \w)")
_CHARACTER_HEADING = re.compile(r"(?i)(?:characters?|roles?|parts?)(?:[ _]?names?|\(s\))?")
_ACTOR_HEADING = re.compile(
    r"(?i)(?:actors?|actress|performers?|cast(?: member)?|(?:played|portrayed|voiced) by)(?:[ _/].*)?"
)
_ALIAS_HEADING = re.compile(r"(?i)alias|nick|other names|also|aka")
_MOST_COLUMNS = 8
_LONGEST_NAME = 7  # words


class SaidNames:
    """How often the dialogue holds each word as a name."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._text = "\n".join(texts)

    @cached_property
    def _uses(self) -> Counter[str]:
        """By folded word. Where the text has capitals, an everyday word must have one more often than not."""
        balance: Counter[str] = Counter()
        words = Counter(WORD.findall(self._text))
        is_cased = sum(uses for word, uses in words.items() if word.istitle()) > 0.05 * words.total()
        for word, uses in words.items():
            folded = fold(re.sub(r"['’]s$", "", word))
            balance[folded] += -uses if is_cased and word.islower() and is_common(folded) else uses
        return +balance

    def times(self, name: str) -> int:
        """How often its most used word is said."""
        if re.search("[\u0e00-\u0e7f\u3040-\ud7af]", name):  # scripts that join a name to the words around it
            return max(map(self._text.count, name.split()))
        words = [word for word in folded_words(name) if word not in TITLES and word not in PARTICLES]
        return max((self._uses[word] for word in words if len(word) > 1), default=0)


def character_rows(rows: Sequence[str], said: SaidNames) -> list[str]:
    """The rows with only the characters' names left in them. Those of a plain cast.txt stay as they are."""
    return [row for row in _characters_column(rows, said) if not _PLAIN_HEADING.fullmatch(row)]


def _characters_column(rows: Sequence[str], said: SaidNames) -> list[str]:
    given = [re.sub(r'^"([^"]* \d+ episodes?\b[^"]*)"$', r"\1", row) for row in rows]  # as a spreadsheet saves them
    rows = [row if row.startswith('"') else _NOTES.sub("", row).strip(" |") for row in plain_rows(given)]
    rows = [row for row in rows if not _NO_NAME.fullmatch(row)]
    # Many a show is called after its lead, so its title would take half of that name.
    if len(rows) > 1 and _SHOW_TITLE.fullmatch(rows[0]) and not _SHOW_TITLE.fullmatch(rows[-1]):
        del rows[0]
    has_notes = len(given) - len(rows) + sum(bool(_ROW_MARK.match(row)) for row in rows) >= max(3, len(rows) / 3)
    rows = [_ROW_MARK.sub("", row) for row in rows]
    table = _table(rows)
    if max(map(len, table), default=0) == 1:
        rows = stacked_characters(rows, lambda row: said.times(row) > 0, has_notes) or rows
    heading = next((row for row in table[:3] if len(row) > 1 and any(map(_is_heading, row))), None)
    table = table[table.index(heading) + 1 :] if heading else table
    columns = (heading and _by_heading(heading)) or _by_dialogue(table, said) or _by_wording(rows)
    if not columns:
        return [_without_actor(row) for row in rows]
    width = max(columns) + 1
    cells = [[row[column] for column in columns] if len(row) >= width else row[-1:] for row in table if row != heading]
    return [row for row in (", ".join(filter(None, map(_names_in, of_row))) for of_row in cells) if row]


def _table(rows: Sequence[str]) -> list[list[str]]:
    """[row][column]"""
    for cut in (
        _cut_at_brackets,
        _BETWEEN_COLUMNS.split,
        _cut_at_commas,
        _cutter_at_joint(rows),
        _CHANGE_OF_CASE.split,
    ):
        table = [[cell for cell in map(tidy, cut(row)) if cell or cut is _cut_at_commas] for row in rows]
        if sum(len(row) > 1 for row in table) >= 0.5 * len(rows):
            return table
    return [[row] for row in rows]


def _cut_at_brackets(row: str) -> list[str]:
    """A row that opens with `Name (Name)`."""
    first, *others = _BETWEEN_COLUMNS.split(row)
    match = _NAME_IN_BRACKETS.fullmatch(first) or re.fullmatch(r"([^(),]+ [^(),]+) \(([A-Z]\w+)\)", first)
    return [*match.groups(), *others] if match else [row]


def _cutter_at_joint(rows: Sequence[str]) -> Callable[[str], list[str]]:
    """For the word or sign that most rows hold between two names, in any language: als, como, →."""
    inner = Counter(word for row in rows for word in set(row.split()[1:-1]) - PARTICLES if not word.istitle())
    joint = max(inner, key=inner.__getitem__, default="\n")
    return lambda row: row.split(f" {joint} ", 1)


def _cut_at_commas(row: str) -> list[str]:
    return next(csv.reader([row], skipinitialspace=True), [])


def _is_heading(cell: str) -> bool:
    return bool(_CHARACTER_HEADING.fullmatch(cell.strip('"')) or _ACTOR_HEADING.fullmatch(cell.strip('"')))


def _by_heading(heading: list[str]) -> list[int]:
    """The characters' column, and those of their other names."""
    cells = [cell.strip('"') for cell in heading]
    characters = [column for column, cell in enumerate(cells) if _CHARACTER_HEADING.fullmatch(cell)]
    others = [column for column, cell in enumerate(cells) if not _ACTOR_HEADING.fullmatch(cell)]
    if cells[0].casefold() == "name" and len(characters) == 1 and cells[characters[0]].casefold().startswith("role"):
        return []  # the role of an actor, or a character's place in the story
    first = (characters or others or [0])[0]
    if first == 0 and len(others) == len(cells) and all(map(_ALIAS_HEADING.search, cells[1:])):
        return []  # a plain list, whose rows may have more names than headings
    return [first, *(column for column, cell in enumerate(cells) if _ALIAS_HEADING.search(cell))]


def _by_dialogue(table: list[list[str]], said: SaidNames) -> list[int]:
    """The column that is said most, if another holds full names that are hardly said."""
    rows = [row[:_MOST_COLUMNS] for row in table if len(row) > 1]
    columns = [list(map(_names_in, column)) for column in zip_longest(*rows, fillvalue="")]
    pairs = [
        (character, actor)
        for character, actor in permutations(range(len(columns)), 2)
        if sum(map(_could_play, columns[actor], columns[character])) >= max(2, 0.7 * len(rows))
    ]
    if not pairs:
        return []
    # The root keeps one common name from outweighing a column.
    weights = [sum(said.times(cell) ** 0.5 for cell in column) for column in columns]
    best = weights.index(max(weights))
    return [best] if any(each == best and weights[actor] < 0.5 * weights[best] for each, actor in pairs) else []


def _could_play(actor: str, character: str) -> bool:
    """A full name that is neither the character's nor the same in another script."""
    words = folded_words(actor)
    is_same_script = bool(words and character) and words[0].isascii() == fold(character[0]).isascii()
    is_own = any(one.startswith(other[:3]) for one in words for other in folded_words(character) if len(other) > 2)
    return len(words) > 1 and is_same_script and not is_own


def _by_wording(rows: Sequence[str]) -> list[int]:
    if sum(re.search(_ACTOR_LAST, row) is not None for row in rows) > len(rows) / 2:
        return [0]
    after_colon = [row.partition(": ")[2] for row in rows if '"' not in row.partition(": ")[0]]
    if sum(" " in text and not _names_in(text) for text in after_colon) > max(len(rows) / 2, 1):
        return [0]  # the rest describes the character
    return [1] if sum(_without_actor(row) != row for row in rows) > max(len(rows) / 2, 1) else []


def _without_actor(row: str) -> str:
    return re.sub(rf'^[^\s",]+(?: [^\s",]+){{1,3}}?(?:{_ACTOR_FIRST})(?=[A-ZÀ-Þ])', "", row)


def _names_in(cell: str) -> str:
    """A cell's names with commas between them, up to where a description begins."""
    cell = cell[1:-1].replace('""', '"') if cell.startswith('"') and cell.endswith('"') else cell
    nicknames = _QUOTED_NICKNAME.findall(cell)
    names = []
    for name in re.split(r", | ?/ ?", tidy(_QUOTED_NICKNAME.sub("", cell))):
        words = [word for word in WORD.findall(name.partition(" (")[0]) if fold(word) not in PARTICLES]
        if not words or len(words) > _LONGEST_NAME or words[0].islower() or sum(map(str.islower, words)) > 1:
            break
        names.append(name)
    return ", ".join([*names, *nicknames] if names else [])
