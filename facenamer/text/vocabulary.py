"""The everyday words of English, as a corpus of dialogue has them. Some are names too: Dawn, Will."""

from functools import cache

from facenamer.text.lexicon import RARE_WORD_NAMES, ROLES, TITLES, inflected
from facenamer.text.linear import fitted


@cache
def common_words() -> frozenset[str]:
    """Folded."""
    return common_nouns().union(fitted("words")["others"], ROLES, TITLES)


def is_common(word: str) -> bool:
    """Of a folded word, or of its stem."""
    return word in common_words() or any(
        len(stem) > 3 and stem in common_words() for stem in map(word.removesuffix, ("s", "d", "ed", "ing", "ly"))
    )


@cache
def common_nouns() -> frozenset[str]:
    """Those that mostly follow a determiner, so that one without any is likely a name."""
    return frozenset(fitted("words")["nouns"]) | RARE_WORD_NAMES


def is_verb(word: str) -> bool:
    """Whether a folded word is a regular form of an everyday word that is mostly a verb."""
    return word in _verbs()


@cache
def _verbs() -> frozenset[str]:
    return inflected(" ".join(fitted("words")["verbs"]))
