"""Speakers' tags at the start of a subtitle's row."""

import re
from collections import Counter
from collections.abc import Sequence

from facenamer.text.cast.names import NameIndex
from facenamer.text.cast.spelling import is_role
from facenamer.text.lexicon import MANNERS, SOUNDS
from facenamer.text.speaker_labels import ASIDE, Label, anonymous_labels, is_capitals, is_off_screen, parse_label
from facenamer.text.subtitles.cues import Cue
from facenamer.text.words import folded_words

_MARKED_VOICE = re.compile("\x01([^\x02]*)\x02")
_COLON_TAG = re.compile(r"([^\W\d_][^:\n\"?!]{0,50}?) ?:(?:\s+|$|(?=[^\W\d_]))")
_ANY_TAG = re.compile(
    r"[\[(\x01]([\w #?-]{1,30})[\])\x02][:：]? *"
    r"|[*@]*([\w #?-]{1,30}?) ?(?:\([\d:.]+\))?(?:[:：]| [-–|] |$|(?<=_\d\d) )[* ]*"
)


class TagReader:
    """Tells `[Penny]` from `[Laughs]`, and `Penny:` from `Rule one:`, by the cast and by the file's habits."""

    def __init__(self, cues: Sequence[Cue], cast: NameIndex) -> None:
        self._cast = cast
        rows = [row.lstrip("-–—> ") for cue in cues for row in cue.text.split("\n")]
        self._colon_tags = Counter(tag[1] for row in rows if ":" in row and (tag := _COLON_TAG.match(row)))
        self._alone = {cue.text[1:-1] for cue in cues if ASIDE.fullmatch(cue.text)}
        self._bracket_tags = Counter(tag[0][1:-1] for row in rows if (tag := ASIDE.match(row)))
        self._numbered = anonymous_labels(
            Counter(tag[1] or tag[2] for tag in map(_ANY_TAG.match, rows) if tag), len(cues)
        )
        self.all_capitals = sum(row.isupper() for row in rows) > 0.8 * len(rows) > 8

    def split(self, row: str) -> tuple[Label | None, str]:
        """The speaker that opens a row, if one does, and the rest of the row."""
        if self._numbered and (tag := _ANY_TAG.match(row)) and (name := tag[1] or tag[2]) in self._numbered:
            inner, rest = self.split(row[tag.end() :])
            return inner or Label(name, False), rest
        if voice := _MARKED_VOICE.match(row):
            inner, rest = self.split(row[voice.end() :].strip())
            name = self._cast.exact(voice[1])
            return inner or (Label(name, False) if name else parse_label(voice[1])), rest
        while aside := ASIDE.match(row):
            rest = row[aside.end() :].lstrip(": ")
            label = self._bracketed(aside[0][1:-1].strip())
            if label:
                return label, rest
            row = rest  # a sound, which a tag may follow
        if ":" in row and (name := self._cast.listed(row.partition(":")[0])):
            return Label(name, False), row.partition(":")[2].strip()
        if ":" in row and (tag := _COLON_TAG.match(row)) and (label := parse_label(tag[1])):
            bare = ASIDE.sub("", tag[1]).strip()
            is_habit = self._colon_tags[tag[1]] > 1
            is_marked = is_capitals(bare) and (is_habit or not self.all_capitals or " " not in bare)
            is_name = bare.istitle() and (is_habit or is_role(bare))
            if is_marked or is_name or self._cast.exact(label.name):
                return label, row[tag.end() :]
        return None, row

    def _bracketed(self, text: str) -> Label | None:
        name = re.split(r"(?i),| (?:on|over|in|through) ", text)[0]
        label = parse_label(name)
        if not label or not label.name:
            return None
        label = Label(label.name, label.off_screen or is_off_screen(text))
        words = folded_words(label.name)
        if self._cast.exact(label.name):
            return label
        manner = len(words) > 1 and _is_manner(words[-1])
        if manner and self._cast.exact(speaker := label.name.rpartition(" ")[0]):
            return Label(speaker, label.off_screen)
        if SOUNDS.intersection(words) or text in self._alone or any(_is_manner(w) or w.endswith("ing") for w in words):
            return None
        is_name = name.istitle() or (name.isupper() and self._bracket_tags[text] > 1)
        return label if is_name or (is_role(name) and len(words) <= 2) else None


def _is_manner(word: str) -> bool:
    """Of speaking. Short words in -ly, and those in -erly, are names as often: Emily, Beverly."""
    return word in MANNERS or (len(word) > 6 and word.endswith("ly") and not word.endswith(("erly", "elly")))
