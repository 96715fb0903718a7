"""Rules R1 to R5 of Haurilet et al., section 3.1. Word lists stand in for the paper's part-of-speech tagger."""

from collections.abc import Sequence

from facenamer.script import Reference
from facenamer.text.grammar import PREPOSITIONS, THIRD_PERSON_VERBS, ending
from facenamer.text.mentions.spotting import Spot
from facenamer.text.sentences import Words
from facenamer.text.words import word_set

_WITH_IS = word_set("it's that's there's here's where's what's who's how's he's she's")
_I_AM = ending("i am", "im")
_YOU_ARE = ending("you are", "youre")


def classify_as_published(words: Words, spots: Sequence[Spot]) -> list[Reference | None]:
    """None for a name that no rule covers: the paper discards those."""
    references: list[Reference | None] = []
    for index, spot in enumerate(spots):
        reference = _template(words, spot) or _addressing(words, spot) or _verb_or_preposition(words, spot)
        if reference is None and index and _is_enumerated(words, spots[index - 1], spot):
            reference = references[-1]
        references.append(reference)
    return references


def _template(words: Words, spot: Spot) -> Reference | None:
    """R1."""
    before = " ".join(words.folded[: spot.start][-2:]) if words.joined(spot.start) and not spot.has_clitic else ""
    return Reference.SPEAKER if _I_AM.search(before) else Reference.ADDRESSEE if _YOU_ARE.search(before) else None


def _addressing(words: Words, spot: Spot) -> Reference | None:
    """R2: set off by a comma at either end of a sentence, or a sentence by itself."""
    opens = words.opens_sentence(spot.start) and words.gaps[spot.start] != "\n"
    closes = spot.stop == len(words.raw) or any(mark in words.gaps[spot.stop] for mark in ".?!…")
    is_address = (opens and (closes or "," in words.gaps[spot.stop])) or (closes and "," in words.gaps[spot.start])
    return Reference.ADDRESSEE if is_address and not spot.has_clitic else None


def _verb_or_preposition(words: Words, spot: Spot) -> Reference | None:
    """R3, a verb in the third person singular of the present beside the name, and R4, a preposition before it."""
    before = words.before(spot.start)
    after = words.at(spot.stop)
    has_verb = spot.has_clitic or after in THIRD_PERSON_VERBS or before in THIRD_PERSON_VERBS | _WITH_IS
    return Reference.THIRD_PERSON if has_verb or before in PREPOSITIONS else None


def _is_enumerated(words: Words, previous: Spot, spot: Spot) -> bool:
    """R5."""
    between = words.folded[previous.stop : spot.start]
    return between in (["and"], ["or"]) or (not between and "," in words.gaps[spot.start])
