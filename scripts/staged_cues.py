"""The lines of a staged show: who says each, and whom it addresses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from facenamer.script import Reference
from facenamer.settings.text import TextSettings
from facenamer.text.mentions.finding import find_mentions
from scripts.text_corpus import Episode


@dataclass(frozen=True)
class Cue:
    episode: str
    start_s: float
    end_s: float
    scene: str
    speaker: str
    text: str
    continues: bool  # a later part of a subtitle
    addressed: dict[str, float]  # for each name in it, the probability that it is an address


def cues_of(episode: Episode, episode_id: str) -> list[Cue]:
    """A row for each line. The parts of one cue share its time evenly."""
    addressed = addressees(episode)
    speakers = mended_speakers(episode, addressed)
    times_s = [(line.start_s, line.end_s) for line in episode.lines]
    cues = []
    for (start_s, end_s), of_cue in groupby(range(len(times_s)), times_s.__getitem__):
        rows = list(of_cue)
        edges_s = np.linspace(start_s, end_s, len(rows) + 1)
        cues += [
            Cue(
                episode=episode_id,
                start_s=edges_s[place],
                end_s=edges_s[place + 1],
                scene=episode.scenes[row],
                speaker=speakers[row],
                text=episode.lines[row].text,
                continues=place > 0,
                addressed=addressed[row],
            )
            for place, row in enumerate(rows)
        ]
    return cues


def addressees(episode: Episode) -> list[dict[str, float]]:
    """[line], as `Cue.addressed`."""
    addressed: list[dict[str, float]] = [{} for _ in episode.lines]
    for mention in find_mentions(episode.lines, episode.cast, TextSettings()):
        addressed[mention.line][mention.name] = mention.reference_probability[Reference.ADDRESSEE - 1]
    return addressed


def mended_speakers(episode: Episode, addressed: Sequence[Mapping[str, float]]) -> list[str]:
    """[line]. The corpus's aligner gives "Ann!" to Ann, so one address in ten would be said by its own addressee.

    Such a line goes to the nearest other speaker, of its scene if there is one, and rather to the one before.
    """
    speakers = list(episode.speakers)
    for row, speaker in enumerate(episode.speakers):
        if addressed[row].get(speaker, 0) > 0.5:
            distance = {
                other: (episode.scenes[other] != episode.scenes[row], abs(other - row))
                for other, name in enumerate(episode.speakers)
                if name != speaker
            }
            speakers[row] = episode.speakers[min(distance, key=distance.__getitem__, default=row)]
    return speakers
