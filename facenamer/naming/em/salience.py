"""The names that a script offers, when, and how likely each is to be in the picture (section 5.2.2)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from facenamer.footage import Floats, Ints
from facenamer.script import Direction, Line, Reference, Script

SPEAKER = 0.8
VOICE_OVER = 0.1
FIRST_IN_DIRECTION = 0.8
LATER_IN_DIRECTION = 0.7  # each later name has this share of the salience of the one before it
LEAST = 0.1
MENTIONED = {Reference.SPEAKER: SPEAKER, Reference.ADDRESSEE: 0.5, Reference.THIRD_PERSON: LEAST}


@dataclass(frozen=True, eq=False)
class Segments:
    """A row for each name in each timed piece of text."""

    start_s: Floats  # [segment]
    end_s: Floats  # [segment]
    name: Ints  # [segment], an index into the cast
    salience: Floats  # [segment], between 0 and 1


class _Offer(NamedTuple):
    text: Line | Direction
    name: str
    salience: float


def text_segments(script: Script, name_index: dict[str, int]) -> Segments:
    """Speakers, the names of stage directions and, beside either, the names said. Headings name places, not people."""
    offers = [
        _Offer(line, line.speaker, VOICE_OVER if line.off_screen else SPEAKER) for line in script.lines if line.speaker
    ]
    offers += [
        _Offer(direction, name, max(FIRST_IN_DIRECTION * LATER_IN_DIRECTION**rank, LEAST))
        for direction in script.directions
        if not direction.is_heading
        for rank, name in enumerate(direction.names)
    ]
    if offers:
        offers += [_Offer(script.lines[each.line], each.name, MENTIONED[each.reference]) for each in script.mentions]
    offers = [offer for offer in offers if offer.name in name_index]
    return Segments(
        start_s=np.array([offer.text.start_s for offer in offers], np.float64),
        end_s=np.array([offer.text.end_s for offer in offers], np.float64),
        name=np.array([name_index[offer.name] for offer in offers], np.int64),
        salience=np.array([offer.salience for offer in offers], np.float64),
    )
