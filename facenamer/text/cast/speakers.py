"""Joining the speakers' labels of a show to its cast, which those who are not in it extend."""

import logging
import re
from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from facenamer.script import Character
from facenamer.text.cast.listing import with_forms
from facenamer.text.cast.names import NameIndex
from facenamer.text.cast.spelling import Key, is_misspelling, is_role, key_of, nicknames_of
from facenamer.text.lexicon import AGES, TITLES
from facenamer.text.limits import MAX_CAST
from facenamer.text.vocabulary import first_names
from facenamer.text.words import folded_words, word_set

log = logging.getLogger(__name__)

_SLIP_SHARE = 0.1  # of a character's lines in an episode: a label with fewer may be a slip of the pen
_GENERATIONS = word_set("jr sr junior senior")
_CAPITALS = re.compile(r"[A-Z]{3,}(?: [A-Z]{2,})*")


def join_speakers(
    cast: Sequence[Character], episodes: Sequence[Counter[str]]
) -> tuple[tuple[Character, ...], dict[str, str]]:
    """The extended cast and each label's first form, from the count of each label's lines in each episode."""
    total = sum(episodes, Counter[str]())
    if not total:
        return tuple(cast), {}
    roll = _Roll(cast, episodes)
    for label in total:
        roll.join_if_listed(label)
    commonest = sorted(total.keys() - roll.names.keys(), key=lambda label: (-total[label], label))[: 2 * MAX_CAST]
    for label in sorted(commonest, key=lambda label: _without_remark(label) != label):
        roll.join(label)
    if left_out := len(total) - len(roll.names):
        log.warning("The cast is full at %d: the %d rarest speakers are left unnamed", MAX_CAST, left_out)
    return roll.cast(), roll.names


class _Roll:
    """A cast that grows, and the character of each label so far."""

    def __init__(self, cast: Sequence[Character], episodes: Sequence[Counter[str]]) -> None:
        self.names: dict[str, str] = {}
        self._episodes = episodes
        self._index = NameIndex(cast)
        self._forms = {character.name: [character.name, *character.aliases] for character in cast}
        self._given = {character.name: character for character in cast}

    def cast(self) -> tuple[Character, ...]:
        return with_forms(self._given, self._forms.values())

    def join_if_listed(self, label: str) -> None:
        key = key_of(folded_words(label))
        is_listed = self._index.listed(label) or (key and self._index.forms.listing(key))
        if is_listed and (name := self._index.exact(label)):
            self.names[label] = name

    def join(self, label: str) -> None:
        plain = _without_remark(label)
        if plain != label and (name := self._index.exact(plain)):
            self.names[label] = name
            return
        name = self._known_character(label)
        if name is None and len(self._forms) >= MAX_CAST:
            return
        if name is None and self._fitting(label):
            self._given[label] = Character(label, listed=False, kind_of_name="tag")  # its face may tell whose it is
        name = name or label
        self._forms.setdefault(name, []).append(label)
        self._index.add(name, label)
        self.names[label] = name

    def _known_character(self, label: str) -> str | None:
        """The one character whom a label fits, of those who do not already speak beside it under another label."""
        possible = [
            name for name in self._fitting(label) if _is_same_name(label, name) or not self._speaks_beside(label, name)
        ]
        if len(possible) > 1:
            possible = [name for name in possible if not self._speaks_beside(label, name)]
        return possible[0] if len(possible) == 1 else None

    def _fitting(self, label: str) -> list[str]:
        if name := self._index.exact(label):
            return [name]
        words = folded_words(label)
        if is_role(label) or (len(words) == 1 and words[0] in TITLES):
            return []
        key = key_of(words)
        if fitting := self._index.holders(key) or self._nicknamed(key):
            return fitting
        if spelt := [name for name, forms in self._forms.items() if any(_is_spelling(words, form) for form in forms)]:
            return spelt
        is_plural = len(words) == 1 and words[0].endswith("s")
        if name := self._index.misspelled(label) or (self._index.exact(label[:-1]) if is_plural else None):
            return [name]
        if len(words) == 1:
            return [name for name in self._forms if _abbreviates(words[0], name)]
        if words[0] in TITLES or words[-1] in _GENERATIONS:
            return []
        # A full name, of which the cast has only one part.
        return [
            name
            for part in (key[:1], key[-1:])
            for name in self._index.holders(part)
            if len(folded_words(name)) == 1 and not self._index.forms.has_full_name(part)
        ]

    def _nicknamed(self, key: Key) -> list[str]:
        meant = self._index.forms.meanings(key) if self._index.forms.is_nickname(key) else ()
        return [name for name in meant if not _is_only_a_root(key[0], name)]

    def _speaks_beside(self, label: str, name: str) -> bool:
        """Two labels that both have a real share of one episode are two people, however alike."""
        others = [other for other, known in self.names.items() if known == name]
        shares = ((lines[label], sum(lines[other] for other in others)) for lines in self._episodes)
        return any(min(pair) > _SLIP_SHARE * max(pair) for pair in shares)


def _is_only_a_root(word: str, name: str) -> bool:
    """Nellie comes from Ellen, but whoever is listed as Nellie is not labelled Ellen. Pam may be labelled Pamela."""
    derived = nicknames_of(word).intersection(folded_words(name))
    return any(each[:3] != word[:3] and word not in nicknames_of(each) for each in derived)


def _is_same_name(label: str, name: str) -> bool:
    """Spelled alike, but for a title or a surname. "Mr. Lee" beside "Ann Lee" is not."""
    one = key_of(folded_words(label))
    other = key_of(folded_words(name))
    if any(titled[0] in TITLES and titled[1:] == bare for titled, bare in ((one, other), (other, one)) if titled):
        return True
    if _GENERATIONS.intersection(one) != _GENERATIONS.intersection(other):
        return False
    is_long = min(len(one), len(other)) > 1
    return all(a == b or (is_long and is_misspelling(a, b)) for a, b in zip(one, other, strict=False))


def _without_remark(label: str) -> str:
    """A label may say which version of a character speaks: by an age, or in small letters beside a name in capitals."""
    first, _, rest = label.partition(" ")
    if rest and first.lower() in AGES and not is_role(rest):
        return rest
    capitals = _CAPITALS.findall(label)
    remark = _CAPITALS.sub("", label).strip()
    is_remark = len(remark) > 3 and remark.isalpha() and remark.lower() not in TITLES and not is_role(remark)
    return capitals[0] if len(capitals) == 1 and is_remark else label


def _is_spelling(words: list[str], form: str) -> bool:
    """With other spaces (AnnLee), or with an initial for one of two names (Ann L., A. Lee)."""
    full = folded_words(form)
    with_an_initial = ([full[0], full[1][0]], [full[0][0], full[1]]) if len(full) == 2 else ()
    return words in with_an_initial or "".join(words) == "".join(full)


def _abbreviates(word: str, name: str) -> bool:
    """As typists drop letters, but keep the first and the last: Mrgt for Margaret."""
    full = "".join(folded_words(name)[:1])
    is_shortened = 3 < len(word) < len(full) and word[0] == full[0] and word[-1] == full[-1]
    return is_shortened and word not in first_names() and LCSseq.similarity(word, full) == len(word)
