"""A text as words, with the punctuation and capitals that show its sentences."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from facenamer.text.lexicon import ABBREVIATIONS
from facenamer.text.words import WORD, fold

CLITIC = re.compile(r"(?i)['’](?:s|ll|d)$")
_LATIN_MARKS = str.maketrans("،؟।", ",?.")
_SENTENCE_BREAK = re.compile(r"[.?!…:\"“”¿¡\n]|--|[-–—] ")


@dataclass(frozen=True)
class Words:
    """A text as words and what stands between them: gaps[i] is before word i, and the last gap ends the text."""

    raw: list[str]
    folded: list[str]
    gaps: list[str]

    @classmethod
    def of(cls, text: str) -> "Words":
        raw = WORD.findall(text)
        gaps = WORD.split(text if text.isascii() else text.translate(_LATIN_MARKS))
        folded = list(map(fold, raw))
        for index, word in enumerate(folded[:-1]):
            if word in ABBREVIATIONS or (len(word) == 1 and word != "i" and raw[index].isupper()):
                gaps[index + 1] = gaps[index + 1].removeprefix(".") or " "
        return cls(raw, folded, gaps)

    def position(self, index: int) -> float:
        """How far through the text a word starts, from 0 to 1."""
        return (self._offsets[index] + len(self.gaps[index])) / (self._offsets[-1] + len(self.gaps[-1]))

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(len(gap) + len(word) for gap, word in zip(self.gaps, self.raw, strict=False))]

    def joined(self, index: int) -> bool:
        """Whether word `index` follows the word before it with no punctuation between."""
        return 0 < index < len(self.raw) and self.gaps[index].isspace()

    def before(self, index: int) -> str:
        """The folded word before word `index`, or nothing if punctuation parts them."""
        return self.folded[index - 1] if self.joined(index) else ""

    def at(self, index: int) -> str:
        """Folded word `index`, or nothing if punctuation parts it from the word before."""
        return self.folded[index] if self.joined(index) else ""

    def opens_sentence(self, index: int) -> bool:
        return index == 0 or (self.gaps[index] != " " and _SENTENCE_BREAK.search(self.gaps[index]) is not None)

    def is_proper(self, index: int) -> bool:
        """Whether a word has a capital that neither the start of a sentence nor shouting explains."""
        word = self.raw[index]
        return word[0].isupper() and not word.isupper() and not self.opens_sentence(index)
