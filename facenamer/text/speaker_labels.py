"""A speaker's label as subtitles and transcripts write it: `PENNY (V.O.)`, `Mrs. Cooper (entering)`, `Guy #2`."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from facenamer.text.cast.spelling import is_role
from facenamer.text.grammar import PREPOSITIONS
from facenamer.text.lexicon import ABBREVIATIONS, CROWDS, FURNITURE, TITLES
from facenamer.text.words import fold, folded_words, tidy

ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|（[^（）]*）")

_VOICE_OVER = r"v[./]? ?[o0]\.?|o\.? ?[sc]\.?|voice[ -]?over|off[ -]?(?:screen|camera|stage)"
_OFF_SCREEN = re.compile(
    rf"(?i)(?<![\w.])(?:{_VOICE_OVER}|voice[ -]off|internally|narrating|filtered|"
    r"(?:over|through) (?:the )?(?:radio|intercom|speaker|comlink|headset|phone|p\.?a))(?!\w)|^\W*off\W*$"
)
_TRAILING_MARK = re.compile(rf"(?i)(?:,?\s+(?:-\s+)?(?:{_VOICE_OVER}|cont['’]?d\.?)|['’]s? voice)$")
_VOICE_OF = re.compile(r"(?i)^(?:the )?voice of (?!the |an? )")
_MANNER = re.compile(
    r",? (?i:(?:on|over|into|through|via) (?:the )?(?:(?:tele|speaker)?phone|radio|intercom|tv|video|tape|p\.?a\.?))$"
    r"|, (?i:\w{4,}ing|\w{5,}ly)(?: .*)?$|, (?!and\b)[a-z]{2,}[^,]*$| to (?:[A-Z]|the |\w+self).*"
    r"| as [A-Z].*| [a-z]{4,}ing$| - (?i:(?:on )?(?:phone|radio|tv))$"
)
_NAME = re.compile(r"[^\W_][\w .,'’#&/-]*")
_SEVERAL = re.compile(r"(?i),(?! *[js]r\b)|[&/]|\band\b")
_NUMBERED = re.compile(
    r"(?i)([^\W\d_]*(?:[ _][^\W\d_]{2,})?)[ _#-]*(?:\d{1,3}|(?<![^\W_])(?:[a-z?]|one|two|three|four|five|six|unknown))"
)
_NOBODY = re.compile(r"(?i)(?:(?:unknown|unidentified|new|male|female)[ _])?(?:speaker|spkr?)(?:[ _]turn)?")


class Label(NamedTuple):
    name: str  # empty for several at once, and for "unknown"
    off_screen: bool


def is_off_screen(aside: str) -> bool:
    return _OFF_SCREEN.search(aside) is not None


@lru_cache(maxsize=1 << 12)
def parse_label(text: str) -> Label | None:
    """None when the text cannot be a speaker."""
    name = tidy(ASIDE.sub(" ", text).replace("_", " "))
    off_screen = any(map(is_off_screen, ASIDE.findall(text)))
    while mark := _TRAILING_MARK.search(name):
        name = name[: mark.start()]
        off_screen |= "cont" not in mark[0].lower()
    name, is_voice = _VOICE_OF.subn("", name)
    off_screen |= bool(is_voice)
    manner = _MANNER.search(name)
    if manner and not is_role(name[: manner.start()]):  # Man and Man on TV are two parts
        name = name[: manner.start()]
        off_screen |= is_off_screen(manner[0])
    words = folded_words(name)
    if not _NAME.fullmatch(name) or len(name) > 60 or not any(map(str.isalpha, name)) or _is_furniture(words):
        return None
    if words[0] in PREPOSITIONS:
        return None
    if any(len(word) > 1 and fold(word) not in ABBREVIATIONS for word in re.findall(r"(\w+)\. ", name)):
        return None  # a sentence that ends in a colon
    if _SEVERAL.search(name) or words[0] in CROWDS or name.casefold() == "not a face":
        return Label("", off_screen) if len(words) <= 8 else None
    return Label(_title_case(name), off_screen) if len(words) <= 4 else None


def _is_furniture(words: list[str]) -> bool:
    """As Director and Director of Photography are, and Director Lee is not."""
    is_titled_name = len(words) > 1 and words[0] in TITLES and PREPOSITIONS.isdisjoint(words)
    return not FURNITURE.isdisjoint(words[is_titled_name:])


def anonymous_labels(turns: Mapping[str, int], total: int) -> set[str]:
    """Those that number a voice, as `SPEAKER_00` does, given each label's turns among the file's `total`.

    In any language, they are a family that differs only by a number or letter and speaks much of the file.
    """
    families: dict[str, list[str]] = defaultdict(list)
    for label in turns:
        if len(label) <= 30 and (numbered := _NUMBERED.fullmatch(label)):
            families[numbered[1].casefold()].append(label)
        elif (stem := re.sub(r"\d+", "0", label.casefold())) != label.casefold():  # as Channel 1 Speaker 2
            families[stem].append(label)
    anonymous = {label for label in turns if _NOBODY.fullmatch(label)}
    for stem, labels in families.items():
        speaks_much = len(labels) > 1 and sum(turns[label] for label in labels) >= max(5, 0.25 * total)
        if speaks_much or _NOBODY.fullmatch(stem):
            anonymous.update(labels)
    return anonymous


def is_capitals(name: str) -> bool:
    """As `McCOY` and `Dr. BAILEY` are too."""
    return re.sub(r"^(?:Dr|Mr|Mrs|Ms)\.? |\bMc(?=[A-Z])", "", name).isupper()


def _title_case(name: str) -> str:
    if not (is_capitals(name) or name.islower()):
        return name
    name = re.sub(r"(?<=\w['’])S\b", "s", name.title())
    name = re.sub(r"(?<=\bMc)[a-z]", lambda letter: letter[0].upper(), name)
    return re.sub(r"\b(?:Tv|[A-Z]j|J[bcdmpt]|Fbi|Ii+)\b", lambda initials: initials[0].upper(), name)
