"""The names that a script offers, when, and how likely each is to be in the picture (section 5.2.2)."""

from dataclasses import dataclass

import numpy as np

from facenamer.footage import Floats, Ints
from facenamer.script import Reference, Script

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


def text_segments(script: Script, name_index: dict[str, int]) -> Segments:
    """Speakers, the names of stage directions and, beside either, the names said. Headings name places, not people."""
    rows = [
        (line.start_s, line.end_s, line.speaker, VOICE_OVER if line.off_screen else SPEAKER)
        for line in script.lines
        if line.speaker
    ]
    rows += [
        (direction.start_s, direction.end_s, name, max(FIRST_IN_DIRECTION * LATER_IN_DIRECTION**rank, LEAST))
        for direction in script.directions
        if not direction.is_heading
        for rank, name in enumerate(direction.names)
    ]
    if rows:
        for mention in script.mentions:
            line = script.lines[mention.line]
            rows.append((line.start_s, line.end_s, mention.name, MENTIONED[mention.reference]))
    known = [(start, end, name_index[name], salience) for start, end, name, salience in rows if name in name_index]
    start_s, end_s, name, salience = np.array(known, dtype=np.float64).reshape(-1, 4).T
    return Segments(start_s, end_s, name.astype(np.int64), salience)
