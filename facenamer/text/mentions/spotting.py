"""Finding the cast's names in running text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from facenamer.text.cast.forms import Forms
from facenamer.text.cast.names import Key, key_of, respelled
from facenamer.text.grammar import ENGLISH, PREPOSITIONS, PRONOUNS, Grammar
from facenamer.text.lexicon import ABBREVIATIONS, ROLES, SUFFIXES, TITLES, VERB_NAMES, WORD_NAMES
from facenamer.text.words import WORD, fold, word_set

_MAX_NAME_WORDS = 5
CLITIC = re.compile(r"(?i)['’](?:s|ll|d)$")
_SENTENCE_BREAK = re.compile(r"[.?!…:\"“”¿¡\n]|--|[-–—] ")
_NOUN_MARKERS = word_set("at until till by before since in all of full pure one good")
_FAMILY_MARKERS = word_set("a an the no any every another house family clan")
_EXCLAMATIONS = word_set("man boy girl guy guys woman dude kid baby people buddy honey")
_BEFORE_PERSON = word_set("with tell ask told asked meet met call called about from where's i'm")
_EVERYDAY = ENGLISH.calls | ENGLISH.governors | ENGLISH.predicates | ENGLISH.clause_openers | ENGLISH.determiners


@dataclass(frozen=True)
class Words:
    """A text as words and what stands between them: gaps[i] is before word i, and the last gap ends the text."""

    raw: list[str]
    folded: list[str]
    gaps: list[str]

    @classmethod
    def of(cls, text: str) -> "Words":
        raw, gaps = WORD.findall(text), WORD.split(text)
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

    def opens_sentence(self, index: int) -> bool:
        return index == 0 or (self.gaps[index] != " " and _SENTENCE_BREAK.search(self.gaps[index]) is not None)

    def is_proper(self, index: int) -> bool:
        """Whether a word has a capital that neither the start of a sentence nor shouting explains."""
        word = self.raw[index]
        return word[0].isupper() and not word.isupper() and not self.opens_sentence(index)


class Spot(NamedTuple):
    form: Key
    start: int  # words
    stop: int
    has_clitic: bool = False  # Penny's, Penny'll
    is_nickname: bool = False  # one that the cast does not list
    name: str = ""  # the likeliest meaning, once the whole show is read


class Casing(NamedTuple):
    """What the capitals of a text are worth."""

    is_reliable: bool  # a word in lower case is then no name
    common_words: frozenset[str] = frozenset()  # those that it has in lower case

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Casing":
        text = " ".join(texts)
        words = Counter(WORD.findall(text))
        careless, careful = (sum(words[i + end] for end in ("", "'m", "m", "'ll", "'ve")) for i in "iI")
        if text.islower() or text.isupper() or careless > 0.01 * careful:
            return cls(False)
        return cls(True, frozenset(filter(str.islower, words)))


class Spotter:
    def __init__(self, forms: Forms) -> None:
        self._forms = forms
        self._cores: dict[str, str] = {}
        self._irrelevant: set[str] = set()

    def may_hold_name(self, text: str) -> bool:
        """A quick test that passes over most lines."""
        words = WORD.findall(text)
        if self._irrelevant.issuperset(words):
            return False
        for word in set(words) - self._irrelevant:
            core = self._core(word)
            if TITLES.get(core, core) in self._forms.words or self._is_nickname(word):
                return True
            self._irrelevant.add(word)
        return False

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
        """A word as the cast would spell it: folded, without 's, and mended if it is a capitalised misspelling."""
        if word not in self._cores:
            core = fold(CLITIC.sub("", word))
            if core not in self._forms.words and core not in _EVERYDAY and core not in WORD_NAMES:
                bare = re.sub(r"(?:s|ll)$", "", core)  # captions with no apostrophes
                if word.islower() and bare in self._forms.words and (bare not in WORD_NAMES or core.endswith("ll")):
                    core = bare
                elif word.istitle():
                    core = respelled(core, self._forms.words)
            self._cores[word] = core
        return self._cores[word]

    def _is_nickname(self, word: str) -> bool:
        if not word.istitle():
            return False
        core = self._core(word)
        is_plain_word = core not in VERB_NAMES and (core in _EVERYDAY or core in ROLES or core in TITLES)
        return not is_plain_word and self._forms.is_nickname((core,))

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
                said = words.folded[end - 1]
                has_clitic = said != cores[end - 1] and said.startswith(cores[end - 1])
                return Spot(form, start, end, has_clitic, self._forms.is_nickname(form)), end
        return None, start + 1

    def _is_family(self, words: Words, spot: Spot) -> bool:
        """As in "a Lee", "House Lee" and "Lee money"."""
        if len(spot.form) > 1 or not self._forms.is_surname(spot.form[0]):
            return False
        before = words.folded[spot.start - 1] if words.joined(spot.start) else ""
        if before in _FAMILY_MARKERS and (before != "no" or words.joined(spot.stop)):
            return True
        after = words.folded[spot.stop] if words.joined(spot.stop) and not spot.has_clitic else ""
        is_noun = bool(after) and after not in _EVERYDAY and not after.endswith(("ed", "s", "ing", "ly"))
        return is_noun and len(self._forms.meanings(spot.form)) > 1 and not self._forms.is_listed(spot.form)

    def _is_namesake(self, words: Words, spot: Spot, grammar: Grammar) -> bool:
        """Ann Lee is not meant by Ann Smith or by Bruce Lee, nor the Captain by Captain Hook."""
        if spot.stop - spot.start > 1:
            return False
        if words.folded[spot.start] in TITLES:
            return (
                words.joined(spot.stop) and words.raw[spot.stop].istitle() and words.folded[spot.stop] not in PRONOUNS
            )
        if grammar is not ENGLISH:
            return False

        def is_other_name(index: int) -> bool:
            word = self._core(words.raw[index])
            is_plain = word in _EVERYDAY or word in TITLES
            return words.is_proper(index) and not is_plain and word != spot.form[0]

        if self._forms.is_surname(spot.form[0]):
            follows_word = words.joined(spot.start) and not CLITIC.search(words.raw[spot.start - 1])
            return follows_word and is_other_name(spot.start - 1)
        precedes_word = not spot.has_clitic and words.gaps[spot.stop] == " " and words.joined(spot.stop)
        return precedes_word and self._forms.has_full_name(spot.form) and is_other_name(spot.stop)

    def _is_used_as_name(self, words: Words, spot: Spot, casing: Casing, grammar: Grammar) -> bool:
        """Whether this is the character, or the word that is spelled the same: at dawn, a penny, will you."""
        start, stop = spot.start, spot.stop
        raw, word = words.raw[start], self._core(words.raw[start])
        if words.gaps[start] == "-" and start and not word.startswith(words.folded[start - 1]):
            return False  # inside a compound, and no stammer
        if words.folded[max(start - 2, 0) : start] == ["previously", "on"]:
            return False  # the show's title
        if stop - start > 1:
            return not (casing.is_reliable and words.raw[stop - 1].islower() and spot.form[-1] in WORD_NAMES)
        if words.is_proper(start):
            return True
        before = words.folded[start - 1] if words.joined(start) else ""
        after = words.folded[stop] if words.joined(stop) else ""
        is_common = raw.lower() in casing.common_words and not raw.islower()
        if is_common and not ((spot.is_nickname and word in WORD_NAMES) or self._forms.is_listed((word,))):
            return False  # only a piece of some longer form: the Red of Red Leader
        if not (word in WORD_NAMES or is_common) or grammar is not ENGLISH:
            return not raw.islower() or not (
                before in ("a", "an", "the") or (casing.is_reliable and before in ENGLISH.determiners)
            )
        if word in _EXCLAMATIONS or (raw.islower() and casing.is_reliable):
            return False
        earlier = words.folded[start - 2] if before and words.joined(start - 1) else ""
        if before in ENGLISH.determiners - {"that", "no", "her"} or before in _NOUN_MARKERS or after == "of":
            return before == "of" and word not in VERB_NAMES and spot.has_clitic
        if earlier in ("a", "an", "the") and before not in ENGLISH.governors and after not in PRONOUNS:
            return False
        is_subject = spot.has_clitic or (
            after in ENGLISH.predicates and after not in ("just", "really", "never", "always", "still")
        )
        stands_apart = (not before or before in ENGLISH.calls) and (
            not after or after in ("i", "im", "youre", "please")
        )
        if not before and after in PREPOSITIONS:
            return False
        if word in VERB_NAMES or word in ROLES:
            return (is_subject and before not in PRONOUNS) or stands_apart or (before in _BEFORE_PERSON and not after)
        return is_subject or before not in ("that", "no", "her") or not after or after in ENGLISH.clause_openers
