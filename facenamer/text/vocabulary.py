"""First names, and the everyday words of English as a corpus of dialogue has them. Some are both: Dawn, Will."""

from collections import defaultdict
from functools import cache
from importlib import import_module

from facenamer.text.lexicon import RARE_WORD_NAMES, ROLES, TITLES, inflected
from facenamer.text.linear import fitted
from facenamer.text.words import fold

_LOCALES = ("en", "en_US", "de_DE", "es_ES", "fr_FR", "it_IT", "nl_NL", "no_NO")


@cache
def first_names() -> dict[str, float]:
    """Folded first names, each from 1 (given to women in every list that has it) to -1 (to men)."""
    votes = defaultdict(list)
    for locale in _LOCALES:
        lists = import_module(f"faker.providers.person.{locale}").Provider
        for vote, names in ((1, lists.first_names_female), (-1, lists.first_names_male)):
            for name in names:
                votes[name.lower() if name.isascii() else fold(name)].append(vote)
    return {name: sum(cast) / len(cast) for name, cast in votes.items()}


@cache
def common_words() -> frozenset[str]:
    """Folded."""
    return common_nouns().union(fitted("words")["others"], ROLES, TITLES)


def is_common(word: str) -> bool:
    """Of a folded word, or of its stem."""
    return word in common_words() or any(
        len(stem) > 3 and stem in common_words() for stem in map(word.removesuffix, ("s", "d", "ed", "ing", "ly"))
    )


def may_be_name(word: str) -> bool:
    """Whether a folded word is a first name, or no everyday word."""
    return word in first_names() or not is_common(word)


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
