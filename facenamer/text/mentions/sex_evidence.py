"""What the dialogue says of people's sex: words beside a name, and words that stand in for one."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from facenamer.script import Epithet
from facenamer.text.cast.forms import Forms
from facenamer.text.cast.sexes import sex_of_word
from facenamer.text.lexicon import FEMALE_WORDS, MALE_WORDS, SURNAME_TITLES
from facenamer.text.mentions.passages import Passage
from facenamer.text.mentions.spotting import Spot
from facenamer.text.reading import EpisodeText
from facenamer.text.words import folded_words, word_set

# Log odds for each use. A pronoun after a name is somebody else's about one time in four.
_TITLE = 2.5
_PRONOUN = 1.0
_PRONOUNS = word_set("he he's he'd him his himself she she's her hers herself")
_SEXED_NOUNS = (FEMALE_WORDS | MALE_WORDS) - _PRONOUNS

_EPITHETS = (
    "sir|sire|ser|mister|ma['’]?am|madame?|miss|missy|m['’]?(?:lord|lady)|milord|milady|"
    "my (?:lord|lady|king|queen|prince|princess|boy|girl|son)|(?:young|old) (?:man|lady|woman)|"
    "(?:little|big|sweet) (?:lord|lady|girl|boy|brother|sister)|"
    "lady|princess|woman|girl|lad|lass|son|daughter|brother|sister|bro|sis|uncle|auntie|"
    "father|dad|daddy|pap[aá]|mother|m[ou]m|m[ou]mmy|mam[aá]|mamma|grandma|grandpa|granny|"
    "señora?|señorita|signora|signorina|monsieur|mademoiselle|maman|meneer|mevrouw|mutter|vater|madre|padre"
)
_CALLS = "yes|no|yeah|hi|hey|hello|please|sorry|thanks|thank you|okay|bye"
_SET_APART = re.compile(rf"(?:^|[,.?!¿¡…] ?|\b(?:{_CALLS}) )({_EPITHETS})(?=[,.?!…]|$)(?!, (?:who|and)\b)")


def find_epithets(text: EpisodeText) -> tuple[Epithet, ...]:
    """The words of address that tell a sex, where they stand outside the clause."""
    epithets = []
    for row, line in enumerate(text.lines):
        if _SEXED_NOUNS.isdisjoint(text.folded[row]):
            continue
        for match in _SET_APART.finditer(line.text.lower()):
            words = folded_words(match[1])
            is_oath = words == ["brother"] and line.text[: match.start(1)].lower().endswith("oh, ")
            if not is_oath:
                epithets.append(Epithet(row, " ".join(words), sex_of_word(words[-1]) > 0))
    return tuple(epithets)


def sex_evidence(passages: Iterable[Passage], forms: Forms) -> dict[str, float]:
    """The log odds that each character is female, from the names that fit one character alone."""
    votes: dict[str, Counter[float]] = {}
    for passage in passages:
        for spot in passage.spots:
            meanings = forms.meanings(spot.form)
            if len(meanings) == 1:
                counts = votes.setdefault(next(iter(meanings)), Counter())
                counts[_TITLE * _sex_before(passage, spot, forms)] += 1
                counts[_PRONOUN * _sex_after(passage, spot)] += 1
    return {name: _log_odds(counts) for name, counts in votes.items()}


def sex_of_shared_names(passages: Iterable[Passage], forms: Forms) -> dict[str, float]:
    """By folded word: the log odds that a name which fits several characters is said of a woman, as in "Lee, she"."""
    votes: dict[str, Counter[float]] = {}
    for passage in passages:
        for spot in passage.spots:
            if len(forms.meanings(spot.form)) > 1 and not sex_of_word(spot.form[0]):
                votes.setdefault(spot.form[-1], Counter())[_PRONOUN * _sex_after(passage, spot)] += 1
    return {word: _log_odds(counts) for word, counts in votes.items()}


def _log_odds(votes: Counter[float]) -> float:
    """Repeated evidence is not independent: a name is often said in talk about the same other person."""
    return sum(vote * math.sqrt(count) for vote, count in votes.items())


def _sex_before(passage: Passage, spot: Spot, forms: Forms) -> int:
    """Of "Lady Ann" and "my brother Tom". "Mrs. Lee" may be Lee's wife, and "Mr. Lee" her father."""
    if len(spot.form) > 1:
        is_family_title = spot.form[0] in SURNAME_TITLES or forms.is_surname(spot.form[1])
        return 0 if is_family_title else sex_of_word(spot.form[0])
    before = passage.words.before(spot.start)
    return 0 if before in _PRONOUNS or spot.has_clitic else sex_of_word(before)


def _sex_after(passage: Passage, spot: Spot) -> int:
    """Of the first pronoun after a name that is inside its clause, in that line or the next."""
    words = passage.words
    is_in_clause = words.joined(spot.stop) or (words.joined(spot.start) and spot.start > 1)
    if not is_in_clause or len(passage.spots) > 1:
        return 0
    following = [*words.folded[spot.stop :], *folded_words(passage.neighbour(1))]
    return next((sex_of_word(word) for word in following if word in _PRONOUNS), 0)
