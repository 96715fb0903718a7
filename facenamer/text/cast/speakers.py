"""Joining the speakers' labels of a show to its cast, which those who are not in it extend."""

import logging
import re
from collections import Counter
from collections.abc import Sequence

from facenamer.script import Character
from facenamer.text.cast.listing import character_of
from facenamer.text.cast.names import NameIndex, is_misspelling, is_role, key_of
from facenamer.text.lexicon import AGES, TITLES
from facenamer.text.limits import MAX_CAST
from facenamer.text.words import folded_words

log = logging.getLogger(__name__)

_SLIP_SHARE = 0.1


def join_speakers(
    cast: Sequence[Character], episodes: Sequence[Counter[str]]
) -> tuple[tuple[Character, ...], dict[str, str]]:
    """The extended cast and each label's first form, from the count of each label's lines in each episode."""
    index = NameIndex(cast)
    forms = {character.name: [character.name, *character.aliases] for character in cast}
    total = sum(episodes, Counter[str]())
    listed = {form.casefold() for known in forms.values() for form in known}
    names = {
        label: name
        for label in total
        if (label.casefold() in listed or index.is_listed(key_of(folded_words(label)))) and (name := index.exact(label))
    }

    def is_distinct(label: str, name: str) -> bool:
        """Two labels that both have a real share of one episode are two people, however alike."""
        same = [other for other, known in names.items() if known == name]
        shares = ((lines[label], sum(lines[other] for other in same)) for lines in episodes)
        return any(min(pair) > _SLIP_SHARE * max(pair) for pair in shares)

    commonest = sorted(total.keys() - names.keys(), key=lambda label: (-total[label], label))[: 2 * MAX_CAST]
    for label in sorted(commonest, key=lambda label: _variant_of(label) != label):
        plain = _variant_of(label)
        name = index.exact(plain) if plain != label else None
        if name is None:
            name = index.exact(label) or (None if is_role(label) else _likely_name(label, index))
            if name is not None and not _is_same_name(label, name) and is_distinct(label, name):
                name = None
        if name is None and len(forms) >= MAX_CAST:
            continue
        if name is None:
            name, forms[label] = label, []
        if plain == label or name == label:
            forms[name].append(label)
            index.add(name, label)
        names[label] = name
    if len(names) < len(total):
        log.warning(
            "The cast is full at %d: the %d rarest speakers are left unnamed", MAX_CAST, len(total) - len(names)
        )
    return tuple(map(character_of, forms.values())), names


def _is_same_name(label: str, name: str) -> bool:
    """Spelled alike, but for a title or a surname. "Mr. Lee" beside "Ann Lee" is not."""
    one, other = key_of(folded_words(label)), key_of(folded_words(name))
    if any(titled[0] in TITLES and titled[1:] == bare for titled, bare in ((one, other), (other, one))):
        return True
    is_long = min(len(one), len(other)) > 1
    return all(a == b or (is_long and is_misspelling(a, b)) for a, b in zip(one, other, strict=False))


def _variant_of(label: str) -> str:
    """The character in `Young Ellie` and `EvilWILLOW`."""
    first, _, rest = label.partition(" ")
    return (
        rest
        if rest and first.lower() in AGES and not is_role(rest)
        else re.sub(r"^[A-Z][a-z]{3,}(?=[A-Z]{3,}$)", "", label)
    )


def _likely_name(label: str, index: NameIndex) -> str | None:
    words = folded_words(label)
    if name := index.misspelled(label):
        return name
    if len(words) == 1:
        return index.nicknamed(words[0]) or (index.exact(label[:-1]) if words[0].endswith("s") else None)
    if words[0] in TITLES:
        return None
    # A full name, of which the cast has only one part.
    holders = index.holders(key_of(words[:1])) | index.holders(key_of(words[-1:]))
    alone = [name for name in holders if not index.surnames.get(name) and len(folded_words(name)) == 1]
    return alone[0] if len(alone) == 1 else None
