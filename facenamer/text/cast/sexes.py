"""Whether a character is a woman or a man, by their name and by how they are spoken of. Evidence is in log odds."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import chain

from facenamer.script import Character
from facenamer.text.cast.spelling import parse_names
from facenamer.text.lexicon import FEMALE_WORDS, MALE_WORDS
from facenamer.text.vocabulary import first_names, is_common

_SURE = 5.0  # a title in the cast; also the most that is ever claimed
_FIRST_NAME = 3.0
_SOLE_NAME = 2.0  # it may be a surname
_BY_ENDING = 0.5  # of a listed name's evidence, since other cultures and invented names end in other ways
_ENDING_LETTERS = 3
_ENDING_PRIOR = 20  # names


def sex_of_word(word: str) -> int:
    """1 for a folded title, kinship word or pronoun of women, -1 for one of men, else 0."""
    return (word in FEMALE_WORDS) - (word in MALE_WORDS)


@cache
def _endings() -> dict[str, list[float]]:
    """The first names' values, by their last letters."""
    by_ending = defaultdict(list)
    for name, sex in first_names().items():
        for length in range(1, min(len(name), _ENDING_LETTERS + 1)):
            by_ending[name[-length:]].append(sex)
    return by_ending


def sex_by_ending(name: str) -> float:
    """From -1 to 1, for a name that no list has. Each longer ending refines what the shorter one says."""
    sex = 0.0
    for length in range(1, min(len(name), _ENDING_LETTERS + 1)):
        alike = _endings().get(name[-length:], [])
        sex = (sum(alike) + _ENDING_PRIOR * sex) / (len(alike) + _ENDING_PRIOR)
    return sex


def with_sexes(cast: Iterable[Character], from_dialogue: dict[str, float]) -> tuple[Character, ...]:
    """`from_dialogue` is the evidence that each character is female."""
    sexed = []
    for character in cast:
        log_odds = _by_name(character) + from_dialogue.get(character.name, 0.0)
        log_odds = max(-_SURE, min(log_odds, _SURE))
        sexed.append(replace(character, female=1 / (1 + math.exp(-log_odds))))
    return tuple(sexed)


def _by_name(character: Character) -> float:
    forms = [parsed for entry in (character.name, *character.aliases) for parsed in parse_names(entry)]
    for form in forms:
        telling_words = form.titles if form.parts else [word for word in form.key if not word.isdigit()][-1:]
        if sex := sum(map(sex_of_word, telling_words)):
            return math.copysign(_SURE, sex)
    surnames = {form.parts[-1] for form in forms if len(form.parts) > 1 or (form.parts and form.titles)}
    weights = {form.parts[0]: _FIRST_NAME for form in forms if len(form.parts) > 1}
    for form in forms:
        if len(form.parts) == 1 and form.parts[0] not in surnames:
            weights.setdefault(form.parts[0], _SOLE_NAME)
    by_list = (weight * first_names().get(name, 0) for name, weight in weights.items())
    unlisted = (name for name in weights if name not in first_names() and not is_common(name))
    by_ending = (_BY_ENDING * weights[name] * sex_by_ending(name) for name in unlisted)
    return next(filter(None, chain(by_list, by_ending)), 0.0)
