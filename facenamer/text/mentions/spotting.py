"""Finding the cast's names in running text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from facenamer.text.cast.forms import Forms
from facenamer.text.cast.inflections import beside_apostrophe, without_ending
from facenamer.text.cast.spelling import Key, key_of, respelled
from facenamer.text.grammar import ENGLISH, PREPOSITIONS, PRONOUNS, Grammar
from facenamer.text.lexicon import RANKS, ROLES, SUFFIXES, TITLES
from facenamer.text.reading import Casing
from facenamer.text.sentences import CLITIC, Words
from facenamer.text.vocabulary import common_nouns, common_words, first_names, is_common, is_verb
from facenamer.text.words import fold, word_set

_MAX_NAME_WORDS = 5
_NOUN_MARKERS = word_set("at until till by before since in all of full pure one good")
_FAMILY_MARKERS = word_set("a an the no any every another house family clan")
_EXCLAMATIONS = word_set("man boy girl guy guys woman dude kid baby people buddy honey")
_BEFORE_PERSON = word_set("with tell ask told asked meet met call called about from where's i'm")
_AFTER_ADDRESS = word_set("i i'm you're please")
_ARTICLES = word_set("a an the")
_ALSO_STAND_ALONE = word_set("that no her")  # unlike other determiners
_ADVERBS = word_set("just really never always still")
_EVERYDAY = ENGLISH.calls | ENGLISH.governors | ENGLISH.predicates | ENGLISH.clause_openers | ENGLISH.determiners


class Spot(NamedTuple):
    form: Key
    start: int  # words
    stop: int
    has_clitic: bool = False  # Penny's, Penny'll
    is_nickname: bool = False  # one that the cast does not list
    name: str = ""  # the likeliest meaning, once the whole show is read


class Spotter:
    def __init__(self, forms: Forms, endings: re.Pattern[str] | None = None) -> None:
        """`endings` are those that a name takes in the show's language."""
        self._forms = forms
        self._endings = endings
        self._cores: dict[str, str] = {}
        self._name_words: set[str] = set()

    def name_words(self, words: Iterable[str]) -> set[str]:
        """Those that could be part of a name. Most lines have none, and are passed over."""
        words = set(words)
        for word in words - self._cores.keys():
            core = self._core(word)
            if TITLES.get(core, core) in self._forms.words or self._is_nickname(word):
                self._name_words.add(word)
        return words & self._name_words

    def spots(self, words: Words, casing: Casing, grammar: Grammar) -> Iterator[Spot]:
        cores = [self._cores.get(word) or self._core(word) for word in words.raw]
        start = 0
        while start < len(cores):
            core = cores[start]
            if not (core in self._forms.words or core in TITLES or self._is_nickname(words.raw[start])):
                start += 1
                continue
            spot, start = self._longest_form(words, cores, start)
            is_person = spot and not self._is_namesake(words, spot, grammar) and not self._is_family(words, spot)
            if spot and is_person and self._is_used_as_name(words, spot, casing, grammar):
                yield spot

    def _core(self, word: str) -> str:
        """A word as the cast would spell it: folded, without an ending, and mended if capitalised and misspelt."""
        if word not in self._cores:
            core = fold(CLITIC.sub("", word))
            if core not in self._forms.words and core not in common_words():
                bare = re.sub(r"(?:s|ll)$", "", core)  # captions with no apostrophes
                if word.islower() and bare in self._forms.words and (bare not in common_words() or core.endswith("ll")):
                    core = bare
                elif word.istitle():
                    declined = self._endings and without_ending(core, self._forms.words, self._endings)
                    core = declined or respelled(core, self._forms.words)
                core = beside_apostrophe(word, self._forms.words) or core
            self._cores[word] = core
        return self._cores[word]

    def _is_nickname(self, word: str) -> bool:
        if not word.istitle():
            return False
        core = self._core(word)
        if not self._forms.is_nickname((core,)) or core in ROLES or core in TITLES:
            return False
        return core not in common_words() or core in common_nouns() or core in first_names()

    def _longest_form(self, words: Words, cores: list[str], start: int) -> tuple[Spot | None, int]:
        """The name that starts at a word, and the word to go on from."""
        stop = start + 1
        while stop < min(len(cores), start + _MAX_NAME_WORDS) and not CLITIC.search(words.raw[stop - 1]):
            is_suffix = cores[stop] in SUFFIXES and words.gaps[stop] == ", "
            if not (words.joined(stop) or words.gaps[stop] == "-" or is_suffix):
                break
            stop += 1
        if cores[start] == "miss" and words.raw[start].islower() and not words.raw[stop - 1].islower():
            return None, start + 1  # the verb
        for end in range(stop, start, -1):
            form = key_of(cores[start:end])
            if self._forms.meanings(form):
                has_clitic = self._has_clitic(words.raw[end - 1], cores[end - 1])
                return Spot(form, start, end, has_clitic, self._forms.is_nickname(form)), end
        return None, start + 1

    def _has_clitic(self, word: str, core: str) -> bool:
        """Captions may leave its apostrophe out. In other languages an ending may be the vocative's."""
        if fold(word) == core:
            return False
        return beside_apostrophe(word, [core]) is not None or (not self._endings and fold(word).startswith(core))

    def _is_family(self, words: Words, spot: Spot) -> bool:
        """As in "a Lee", "House Lee" and "Lee money"."""
        if len(spot.form) > 1 or not self._forms.is_surname(spot.form[0]):
            return False
        before = words.before(spot.start)
        if before in _FAMILY_MARKERS and (before != "no" or words.joined(spot.stop)):
            return True
        after = "" if spot.has_clitic else words.at(spot.stop)
        is_noun = after in common_nouns() and after not in _EVERYDAY and not after.endswith(("ed", "s"))
        return is_noun and len(self._forms.meanings(spot.form)) > 1 and not self._forms.listing(spot.form)

    def _is_namesake(self, words: Words, spot: Spot, grammar: Grammar) -> bool:
        """Ann Lee is not meant by Ann Smith or by Bruce Lee, nor the Captain by Captain Hook."""
        if len(spot.form) == 1 and spot.form[0] in TITLES:
            return (
                words.joined(spot.stop) and words.raw[spot.stop].istitle() and words.folded[spot.stop] not in PRONOUNS
            )
        if grammar is not ENGLISH or len(spot.form) > 1 + (spot.form[0] in TITLES):
            return False
        name = spot.form[-1]

        def is_other_name(index: int) -> bool:
            word = self._core(words.raw[index])
            if word in _EVERYDAY or word in TITLES or word == name:
                return False
            may_open_name = index < spot.start and words.raw[spot.start].istitle() and words.raw[index].istitle()
            return words.is_proper(index) or (may_open_name and not is_common(word) and not is_verb(word))

        if self._forms.is_surname(name):
            follows_word = words.joined(spot.start) and not CLITIC.search(words.raw[spot.start - 1])
            return len(spot.form) == 1 and follows_word and is_other_name(spot.start - 1)
        precedes_word = not spot.has_clitic and words.gaps[spot.stop] == " " and words.joined(spot.stop)
        return precedes_word and self._forms.has_full_name(spot.form) and is_other_name(spot.stop)

    def _is_used_as_name(self, words: Words, spot: Spot, casing: Casing, grammar: Grammar) -> bool:
        """Whether this is the character, or the word that is spelled the same: at dawn, a penny, will you."""
        start = spot.start
        raw = words.raw[start]
        word = spot.form[-1]
        if words.gaps[start] == "-" and start and not spot.form[0].startswith(words.folded[start - 1]):
            return False  # inside a compound, and no stammer
        if words.folded[max(start - 2, 0) : start] == ["previously", "on"]:
            return False  # the show's title
        is_also_word = grammar is ENGLISH and word in common_words()
        if len(spot.form) > 1:
            return not (is_also_word and casing.is_reliable and words.raw[spot.stop - 1].islower())
        if words.is_proper(start):
            return True
        if raw.islower():
            is_noun = words.before(start) in _ARTICLES or (
                casing.is_reliable and words.before(start) in grammar.determiners
            )
            is_rank_called = word in RANKS and "," in words.gaps[start] and not words.joined(spot.stop)
            if is_noun or (is_also_word and casing.is_reliable and not is_rank_called):
                return False
        elif raw.lower() in casing.in_lower_case:
            is_whole = spot.is_nickname or self._forms.listing(spot.form) or self._forms.is_surname(word)
            if not (is_whole or word in first_names()):
                return False  # only a piece of some longer form: the Red of Red Leader
            is_also_word = grammar is ENGLISH
        return not is_also_word or (word not in _EXCLAMATIONS and stands_where_names_do(words, spot))


def stands_where_names_do(words: Words, spot: Spot) -> bool:
    """For an everyday English word whose capital, if it has one, says nothing."""
    word = spot.form[0]
    before = words.before(spot.start)
    after = words.at(spot.stop)
    is_noun = word in common_nouns() and word not in ROLES and not spot.is_nickname
    if before in ENGLISH.determiners - _ALSO_STAND_ALONE or before in _NOUN_MARKERS or after == "of":
        return before == "of" and is_noun and spot.has_clitic
    is_after_adjective = bool(before) and words.before(spot.start - 1) in _ARTICLES
    if is_after_adjective and before not in ENGLISH.governors and after not in PRONOUNS:
        return False
    if not before and after in PREPOSITIONS:
        return False
    if not before and word in ENGLISH.predicates and after in PRONOUNS - {"im", "youre"}:
        return False  # a question: "Will I see you?"
    is_subject = spot.has_clitic or after in ENGLISH.predicates - _ADVERBS
    if is_noun:
        return is_subject or before not in _ALSO_STAND_ALONE or not after or after in ENGLISH.clause_openers
    stands_apart = (not before or before in ENGLISH.calls) and (not after or after in _AFTER_ADDRESS)
    return (is_subject and before not in PRONOUNS) or stands_apart or (before in _BEFORE_PERSON and not after)
