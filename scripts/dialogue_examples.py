"""What the dialogue weights are fitted on: labelled shows, cut up and made harder."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from facenamer.episode import Episode, Show
from facenamer.footage import Bools, Footage
from facenamer.naming.grouping.context import track_scenes
from facenamer.naming.grouping.looks import all_descriptors
from facenamer.script import UNKNOWN, Script

MISSED = 0.2  # of the tracks of a worsened copy
RECAST = 0.1  # of the characters of a changed copy get a second face
NAMELESS = 0.15  # and are never named


@dataclass(frozen=True)
class Labelled:
    """A show with its text read both ways, and the true name of each track."""

    subtitled: Show
    transcribed: Show
    truth: dict[str, np.ndarray]  # by episode, [track]


def worsened(footage: Footage, random: np.random.Generator) -> tuple[Footage, Bools]:
    """As a quicker tracker would give it, with faces missed and rougher lips; and which tracks are kept."""
    faces, kept = footage.faces, random.random(len(footage.tracks)) > MISSED
    lips = np.where(random.random(len(faces)) < 0.2, random.permutation(faces.lip_motion), faces.lip_motion)
    lips = np.where(np.arange(len(faces)) % 4 == 0, lips, np.nan)
    return _only(replace(footage, faces=replace(faces, lip_motion=lips)), kept), kept


def _only(footage: Footage, kept: Bools) -> Footage:
    def rows_of(table: Any, rows: Bools) -> Any:
        return replace(table, **{name: column[rows] for name, column in vars(table).items() if column is not None})

    faces = rows_of(footage.faces, kept[footage.faces.track])
    faces = replace(faces, track=(np.cumsum(kept) - 1)[faces.track])
    return replace(footage, faces=faces, tracks=rows_of(replace(footage.tracks, thumbnail=None), kept))


def variants(labelled: Labelled, random: np.random.Generator) -> Iterator[tuple[Show, np.ndarray]]:
    """The whole show, each episode and short excerpts, with and without transcripts, each with its true names."""
    for show in (labelled.subtitled, labelled.transcribed):
        yield show, np.concatenate([labelled.truth[episode.id] for episode in show.episodes])
        for episode in show.episodes:
            truth, length_s = labelled.truth[episode.id], episode.footage.tracks.end_s.max()
            yield replace(show, episodes=(episode,)), truth
            for excerpt_s in (150, 300, 300, 600, 600) if show is labelled.subtitled else (100, 150, 200, 400):
                start_s = random.uniform(0, max(length_s - excerpt_s, 0))
                part, kept = excerpt(episode, start_s, start_s + excerpt_s)
                if kept.sum() > 5 and part.script.lines:
                    # People list the characters of what they have at hand, and a few more.
                    listed = {
                        *truth[kept],
                        *(m.name for m in part.script.mentions),
                        *(x.speaker for x in part.script.lines),
                    }
                    yield (
                        Show((part,), tuple(c for c in show.cast if c.name in listed or random.random() < 0.2)),
                        truth[kept],
                    )


def changed(show: Show, truth: np.ndarray, random: np.random.Generator) -> tuple[Show, np.ndarray]:
    """With what the kit lacks and other videos have: characters with a second face, and leads whom nobody names."""
    descriptor, scene = all_descriptors(show), track_scenes(show)
    centre, axes = descriptor.mean(axis=0), random.permutation(descriptor.shape[1])
    for name in show.names[:-1]:
        if random.random() < RECAST:
            other = (truth == name) & (random.random(scene.max() + 1) < 0.4)[scene]
            descriptor[other] = centre + (descriptor[other] - centre)[:, axes]
    speakers = {line.speaker for episode in show.episodes for line in episode.script.lines}
    cast = tuple(each for each in show.cast if each.name in speakers or random.random() > NAMELESS)
    episodes, kept = [], []
    for index, episode in enumerate(show.episodes):
        tracks = replace(episode.footage.tracks, descriptor=descriptor[show.rows(index)])
        footage, found = worsened(replace(episode.footage, tracks=tracks), random)
        episodes.append(replace(episode, footage=footage))
        kept.append(found)
    truth = np.where(np.isin(truth, [each.name for each in cast]), truth, UNKNOWN)
    return Show(tuple(episodes), cast), truth[np.concatenate(kept)]


def excerpt(episode: Episode, start_s: float, end_s: float) -> tuple[Episode, np.ndarray]:
    """The episode between two times, and which of its tracks are kept."""
    footage, script = episode.footage, episode.script
    kept = (footage.tracks.start_s >= start_s) & (footage.tracks.end_s <= end_s)
    rows = {row: new for new, row in enumerate(r for r, x in enumerate(script.lines) if start_s <= x.start_s < end_s)}
    script = Script(
        tuple(script.lines[row] for row in rows),
        tuple(replace(mention, line=rows[mention.line]) for mention in script.mentions if mention.line in rows),
        tuple(direction for direction in script.directions if start_s <= direction.start_s < end_s),
    )
    return Episode(episode.id, _only(footage, kept), script), kept
