"""What the text says of one episode. Every name here is a character's first form."""

from dataclasses import dataclass, field
from enum import IntEnum

from facenamer.footage import describe_columns

UNKNOWN = "unknown"
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # the characters of Chinese and Japanese


class Reference(IntEnum):
    SPEAKER = 1
    ADDRESSEE = 2
    THIRD_PERSON = 3


@dataclass(frozen=True)
class Character:
    name: str
    aliases: tuple[str, ...] = ()
    female: float = field(default=0.5, compare=False)  # the probability, by the name, titles and pronouns
    listed: bool = field(default=True, compare=False)  # false for a name found in the dialogue: it may be a nickname
    takes_part: float = field(default=1.0, compare=False)  # for such a name: that it is no place, and nobody absent
    is_only_titled: bool = field(default=False, compare=False)  # "Mrs. Lee" or "Mom" may be in the cast by name too
    kind_of_name: str = field(default="", compare=False)  # a found one is "first", "surname", "full" or a "tag"


@dataclass(frozen=True)
class Line:
    """One speaker's part of a cue. The parts of a cue all carry the cue's times."""

    start_s: float
    end_s: float
    text: str
    speaker: str = ""  # from a speaker tag or a transcript; empty when not known
    speaker_confidence: float = 0.0
    off_screen: bool = False  # a voice-over, or marked as out of the picture
    voice: str = ""  # an anonymous speaker's label, such as "Speaker 1"; it means nothing in another episode
    new_speaker: float = 0.5  # the probability, by the text alone, that the line before was somebody else's


@dataclass(frozen=True)
class Mention:
    line: int  # a row of Script.lines
    name: str  # the likeliest meaning, by the text alone
    reference: Reference  # the likeliest one
    position: float = 0.0  # how far through the line's text the name stands, 0 to 1
    form: str = ""  # the words that were said, folded: "lord stark"
    # Every character that the form fits, with the probability that it is the one meant if all were equally much
    # spoken of. Empty where it fits `name` alone.
    meanings: tuple[tuple[str, float], ...] = ()
    reference_probability: tuple[float, ...] = ()  # in the order of Reference; the rest is that it is no name at all


@dataclass(frozen=True)
class Epithet:
    """Somebody is addressed by a word that tells their sex and not their name: "my lady", "Father", "sir"."""

    line: int  # a row of Script.lines
    word: str  # folded
    female: bool


@dataclass(frozen=True)
class Direction:
    """A transcript's stage direction or scene heading, placed between the lines around it."""

    start_s: float
    end_s: float
    text: str
    names: tuple[str, ...] = ()  # in the order that the text gives them
    is_heading: bool = False


@dataclass(frozen=True)
class Script:
    lines: tuple[Line, ...] = ()  # in order of time
    mentions: tuple[Mention, ...] = ()
    directions: tuple[Direction, ...] = ()
    epithets: tuple[Epithet, ...] = ()
    outsiders: tuple[Character, ...] = ()  # named here and not in the cast; a mention's `meanings` may hold them too
    outsider_mentions: tuple[Mention, ...] = ()  # those that can mean nobody else

    __repr__ = describe_columns
