"""Chinese and Japanese, rewritten so that names can be found as in text with spaces.

The cast's names are cut out of the runs of characters around them. Subtitles in these scripts mark a pause with a
space, which becomes a comma, and leave out the full stop.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from facenamer.script import UNSPACED, Character, Line
from facenamer.text.words import ending_mark, tidy

_RUN = re.compile(f"[{UNSPACED}]+")
_PAUSE = re.compile(rf"(?<=[{UNSPACED}])\s+(?=\w)|(?<=\w)\s+(?=[{UNSPACED}])")
_MARKS = str.maketrans({"，": ", ", "、": ", ", "。": ". ", "？": "? ", "！": "! ", "·": " ", "・": " "})
# They follow the name, and must not hide the pause after it.
_TITLES = (
    "先生|小姐|女士|医生|醫生|大夫|博士|教授|老师|老師|警官|警探|探员|探員|队长|隊長|さん|さま|様|くん|君|ちゃん|先輩"
)
_TITLED_LATIN = f"[A-Za-z]+(?={_TITLES})"
_BESIDE_LATIN = re.compile(f"(?<=[{UNSPACED}])(?=[A-Za-z])|(?<=[A-Za-z])(?=[{UNSPACED}])")
_SHORTEST_NAME = 2  # a single character is part of too many words


class Spacer:
    def __init__(self, cast: Iterable[Character]) -> None:
        forms = (form.translate(_MARKS) for character in cast for form in (character.name, *character.aliases))
        names = {name for form in forms for name in _RUN.findall(form) if len(name) >= _SHORTEST_NAME}
        longest_first = sorted(names, key=lambda name: (-len(name), name))
        self._name = re.compile(f"({'|'.join([*longest_first, _TITLED_LATIN])})(?:{_TITLES})?")

    def lines(self, lines: Sequence[Line]) -> Sequence[Line]:
        """The same object if no line is in these scripts."""
        if not any(_is_unspaced(line.text) for line in lines):
            return lines
        return [replace(line, text=self.text(line.text)) for line in lines]

    def text(self, text: str) -> str:
        if not _is_unspaced(text):
            return text
        marked = _PAUSE.sub(", ", text).translate(_MARKS)
        spaced = tidy(_BESIDE_LATIN.sub(" ", self._name.sub(r" \1 ", marked)))
        spaced = re.sub(r" (?=[,.?!])", "", spaced)
        return spaced + "." if ending_mark(spaced) == "none" else spaced


def _is_unspaced(text: str) -> bool:
    return not text.isascii() and _RUN.search(text) is not None
