"""Which language a tag names, and which a text is in."""

from collections.abc import Iterable
from itertools import islice

import pycld2

from facenamer.text.words import WORD

_LEAST_WORDS = 8  # CLD2 is sure, and wrong, about a few names


def language_code(tag: str) -> str | None:
    """The two-letter code for de, ger, deu, German or pt-BR; None for anything else."""
    from iso639 import Lang, is_language

    base = tag.strip().replace("_", "-").split("-")[0]
    for spelling in (base.lower(), base.title()):
        if is_language(spelling) and (code := Lang(spelling).pt1):
            return "no" if code in ("nb", "nn") else str(code)
    return None


def guess_language(texts: Iterable[str]) -> str | None:
    """None when the text is too short to tell."""
    words = WORD.findall(" ".join(islice(texts, 300)))  # CLD2 refuses control characters
    if len(words) < _LEAST_WORDS:
        return None
    is_reliable, _, languages = pycld2.detect(" ".join(words), isPlainText=True)
    return language_code(languages[0][0]) or language_code(languages[0][1]) if is_reliable else None
