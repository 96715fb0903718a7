"""What the text says of one episode. Every name here is a character's first form in the cast."""

from dataclasses import dataclass
from enum import IntEnum

UNKNOWN = "unknown"


class Reference(IntEnum):
    SPEAKER = 1
    ADDRESSEE = 2
    THIRD_PERSON = 3


@dataclass(frozen=True)
class Character:
    name: str
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Line:
    """One speaker's part of a cue. The parts of a cue all carry the cue's times."""

    start_s: float
    end_s: float
    text: str
    speaker: str = ""  # from a speaker tag or a transcript; empty when not known
    speaker_confidence: float = 0.0
    off_screen: bool = False  # a voice-over, or marked as out of the picture


@dataclass(frozen=True)
class Mention:
    line: int  # a row of Script.lines
    name: str
    reference: Reference
    position: float = 0.0  # how far through the line's text the name stands, 0 to 1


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
