"""Words, and the spelling in which they are compared."""

import re
import unicodedata
from functools import lru_cache

# Python takes the vowel signs of Hebrew, Arabic and India's scripts for no part of a word.
VOWEL_SIGNS = r"\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0df3"
WORD = re.compile(rf"[^\W_]+(?:['’][^\W_]+|[{VOWEL_SIGNS}][^\W_]*+)*")
_SENTENCE_END = re.compile(r"""(?<!\.)[.?!。？！]['"’”»)]*$""")
_MARK_KINDS = {mark: marks[0] for marks in (".。।", "?？؟", "!！", ",，、،;:", "-–—") for mark in marks}


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """Without case, accents and apostrophes, which subtitlers and fans each treat in their own way."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if letter not in "'’" and not unicodedata.combining(letter)) or word


def folded_words(text: str) -> list[str]:
    return list(map(fold, WORD.findall(text)))


def undoubled(word: str) -> str:
    """With one of each doubled letter, as it sounds."""
    return re.sub(r"(.)\1", r"\1", word)


def word_set(words: str) -> frozenset[str]:
    return frozenset(map(fold, words.split()))


def tidy(text: str) -> str:
    return " ".join(text.split())


def ends_sentence(text: str) -> bool:
    """An ellipsis does not: subtitles use it to carry a sentence into the next cue."""
    return _SENTENCE_END.search(text[-6:]) is not None


def ending_mark(text: str) -> str:
    """The kind of mark that ends a text, in any script: one of . ? ! , - or "..." or "none"."""
    text = text.rstrip("\"'”’» ")
    return "..." if text.endswith(("..", "…")) else _MARK_KINDS.get(text[-1:], "none")
