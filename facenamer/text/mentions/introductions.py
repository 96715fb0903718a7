"""The signs that people are saying their own names. Without one, they hardly ever are."""

import re
from collections.abc import Sequence

from facenamer.text.grammar import ENGLISH
from facenamer.text.lexicon import TITLES
from facenamer.text.mentions.uses import Use
from facenamer.text.words import word_set

_LABEL_WORDS = 3
_OPENINGS = word_set("hi hello hey um uh er oh sorry yes")
_HELLOS = word_set("hi hello hey")
_ON_THE_PHONE = re.compile(r"(?:^| )(?:this is|its|it is)$")
_ASKS_NAME = re.compile(
    r"\b(?:your name|a name|who are you|(?:you are|whos there|whos this|who is it|who is this)$|whos calling)"
)
_GREETS = re.compile(r"^(?:hello|hi|good (?:morning|afternoon|evening)|how do you do)\b|\b(?:introduced?|met)$")
_PRESENTS_SELF = re.compile(r"\b(?:(?:im|i am) (?:the|your|an?|his|her|from|with)\b|its(?: only| just)? me$)")
_GOES_ON = re.compile(r"^(?:(?:nice|pleased|good|glad|pleasure) to meet|at your service|i (?:work|run|live|called))")
WEAK_CUES = ("phone", "this is")  # the rest of the sentence still counts


def introduction_cue(use: Use, near: Sequence[Use]) -> str:
    """The kind of sign, or nothing. `near` are the other people's names in the lines around."""
    if use.spot.has_clitic or use.listed_with or use.is_in_quoted_speech:
        return ""
    if use.template:
        return "phrase" if use.template == "i_am" else ""
    earlier = [other for other in near if (other.passage.row, other.spot.start) < (use.passage.row, use.spot.start)]
    if any(other.passage is use.passage and other.template == "i_am" for other in earlier) and not use.is_alone:
        return ""  # "I'm Ann, this is Tom"
    if cue := _in_sentence(use, earlier):
        return cue
    if use.right.words or use.mark == "?" or not _OPENINGS.issuperset(use.left.words):
        return ""
    if use.left.words:
        return "opening" if use.shape == "full" else ""
    if cue := _in_sentences_around(use):
        return cue
    if earlier and earlier[-1].passage is use.passage and earlier[-1].is_alone:
        return ""  # nobody gives two names
    return "in return" if any(map(_opens_introductions, earlier)) else ""


def _opens_introductions(use: Use) -> bool:
    return use.template == "i_am" or (use.is_alone and use.mark == "." and bool(_in_sentences_around(use)))


def _in_sentence(use: Use, earlier: Sequence[Use]) -> str:
    before = use.left.words
    after = use.right.words
    if after[:1] in (["here"], ["speaking"]) and not use.right.pause and _OPENINGS.issuperset(before):
        return "" if use.passage.words.joined(use.spot.stop + 1) else "here"  # not "Ann here is a nurse"
    if before[-1:] == ["i"] and "," in use.left.pause:
        return "oath"
    if not use.left.pause and (use.right.pause or not after) and _ON_THE_PHONE.search(" ".join(before)):
        return _on_the_phone(use, follows_call=any(_is_call_before(use, other) for other in earlier))
    return "label" if _has_label(use) else ""


def _is_call_before(use: Use, other: Use) -> bool:
    """The sentence before, in the same line, does nothing but call somebody: "Tom, hi."."""
    if other.passage is not use.passage or not other.is_set_apart:
        return False
    is_adjacent = other.spot.stop + len(other.right.words) == use.spot.start - len(use.left.words)
    return is_adjacent and use.passage.text.grammar.calls.issuperset(other.left.words + other.right.words)


def _on_the_phone(use: Use, follows_call: bool) -> str:
    """After "this is" or "it's". With no greeting, the first rather presents somebody, and the second is talk."""
    before = use.left.words
    sentence_start = max(use.spot.start - len(before), 0)  # it may have begun in the cue before
    earlier = " ".join(use.passage.sentence_before(sentence_start)[0])
    if use.mark == "?" or "and" in before:
        return ""
    if _GREETS.search(earlier) or _ASKS_NAME.search(earlier) or before[0] in _HELLOS:
        return "phone"
    if before[-2:] == ["this", "is"]:
        return "this is"
    return "phone" if follows_call or before[0] not in ("its", "it") else ""


def _has_label(use: Use) -> bool:
    """As in "Ann Lee, Homicide". A title, as in "Ann Lee, Queen of Spain", is as often a herald's."""
    after = use.right.words
    grammar = use.passage.text.grammar
    if use.shape == "single" or not after or "," not in use.right.pause or not _OPENINGS.issuperset(use.left.words):
        return False
    if (
        any(grammar.has(word) for word in after if word != "of")
        or after[0] in TITLES
        or after[0] == "of"
        or use.has_age
    ):
        return False
    label = use.passage.words.raw[use.spot.stop :][: len(after)]
    if any(spot.start == use.spot.stop and not spot.has_clitic for spot in use.passage.spots):
        return False  # a second name
    return label[0][0].isupper() or (use.shape == "full" and len(after) <= _LABEL_WORDS and "of" not in after)


def _in_sentences_around(use: Use) -> str:
    """Of a name that is a whole sentence."""
    if use.passage.text.grammar is not ENGLISH:
        return "full name" if use.shape == "full" else ""
    earlier = " ".join(use.passage.sentence_before(use.spot.start)[0])
    later = " ".join(use.passage.words_after(use.spot.stop))
    if _ASKS_NAME.search(earlier):
        return "asked"
    if use.mark != "!" and (_PRESENTS_SELF.search(earlier) or _GOES_ON.match(later) or _PRESENTS_SELF.match(later)):
        return "presents"
    is_greeting = _GREETS.search(earlier) or (use.mark == "." and later.startswith(("im ", "i am ")))
    return "opening" if use.shape == "full" and is_greeting else ""
