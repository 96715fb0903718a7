"""The cast list of a staged show, as a user might write it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from facenamer.text.cast.spelling import is_role
from facenamer.text.vocabulary import first_names, is_common
from scripts.staged_cues import Cue

WHOLE_LIST = 0.5  # of the lists also have the parts without a name, such as Waiter
CAPITALISED = re.compile(r"(?<=[a-z] )[A-Z][a-z]{2,}\b")
TWO_CAPITALISED = re.compile(r"(?=\b([A-Z][a-z]+) ([A-Z][a-z]+)\b)")


def is_addressed(name: str, text: str) -> bool:
    return bool(re.search(rf"(^|[,.!?] )((Dr|Mr|Mrs|Ms)\.? )?{re.escape(name)}([,.!?]|$)", text))


def full_names(cues: Sequence[Cue]) -> dict[str, list[str]]:
    """For each speaker, those that are said: "Ann Lee" for the speaker Ann, or for Lee."""
    speakers = {cue.speaker for cue in cues}
    found: dict[str, list[str]] = {}
    pairs = Counter(TWO_CAPITALISED.findall("\n".join(cue.text for cue in cues)))
    for (first, last), _ in pairs.most_common():
        is_name = first.lower() in first_names() and first != last
        if is_name and first in speakers and last not in speakers and not is_common(last.lower()):
            found.setdefault(first, [f"{first} {last}"])  # a second surname is somebody else's
        elif is_name and last in speakers and first not in speakers and not is_common(first.lower()):
            found.setdefault(last, []).append(f"{first} {last}")
    return found


def draw_cast(cues: Sequence[Cue], aliases: dict[str, list[str]], random: np.random.Generator) -> list[str]:
    """The speakers who have a name, and people who are only talked about."""
    lines = Counter(cue.speaker for cue in cues)
    named = [name for name, _ in lines.most_common() if name.istitle() and " And " not in name and not is_role(name)]
    text = "\n".join(cue.text for cue in cues)
    taken = {word for name in chain(lines, *aliases.values()) for word in name.split()}
    absent = [
        word
        for word, count in Counter(CAPITALISED.findall(text)).items()
        if count > 1 and word not in taken and word.lower() not in text and not is_addressed(word, text)
    ]
    absent_share = random.uniform(0, 0.5)
    if random.random() < WHOLE_LIST:
        named += [name for name in lines if name not in named and lines[name] > 2 and " And " not in name]
    return named + [name for name in absent if random.random() < absent_share]
