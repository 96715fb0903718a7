"""What the weights are fitted on: labelled shows, cut up and made harder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from facenamer.episode import Episode, Show
from facenamer.footage import Bools
from facenamer.naming.corrections import keep_tracks
from facenamer.naming.grouping.context import track_scenes
from facenamer.naming.grouping.looks import all_descriptors
from facenamer.script import UNKNOWN, Character, Mention, Reference, Script

UNLABELLED = ""
EXCERPTS_S = (100, 200, 400, 700)
# A harder copy has what labelled shows lack and users' videos have.
MISSED = 0.2  # of the tracks are not found
SECOND_FACE = 0.1  # of the characters look different in some scenes
NAMELESS = 0.15  # are never named
MAIN_CAST_ONLY = 0.3  # of the copies list only the characters
MAIN_SHARE = 0.03  # who have this share of the tracks
LEAST_SAID = 0.2  # each character keeps a share of their mentions between this and all
MISREAD = 0.05  # of the mentions are taken for any kind at all
NO_LIPS = 0.5  # of the copies have no lip motion
EXTRA_NAMES = 0.2  # of the absent characters are listed with an excerpt
ANY_ORDER = 0.3  # of the cast lists are in an order that says nothing
PLACE_SPREAD = 0.5  # in the others, of the logarithm of a name's place


@dataclass(frozen=True, eq=False)
class Example:
    show: Show
    truth: np.ndarray  # [track]: a name, `unknown`, or UNLABELLED
    # The truth's spelling of the show's names, where that differs. A transcript's walk-on part is `unknown`.
    spelling: Mapping[str, str] = field(default_factory=dict)

    def episodes(self, indices: Sequence[int]) -> "Example":
        show = Show(tuple(self.show.episodes[index] for index in indices), self.show.cast)
        return replace(self, show=show, truth=np.concatenate([self.truth[self.show.rows(index)] for index in indices]))

    def keeping(self, is_kept: Bools) -> "Example":
        """With only some tracks [track]."""
        episodes = tuple(
            replace(episode, footage=keep_tracks(episode.footage, is_kept[self.show.rows(index)]))
            for index, episode in enumerate(self.show.episodes)
        )
        return replace(self, show=Show(episodes, self.show.cast), truth=self.truth[is_kept])


@dataclass(frozen=True, eq=False)
class Labelled:
    """A show with its text read in each way that users may have it."""

    name: str
    subtitled: Example
    transcribed: Example | None = None
    unlisted: Example | None = None  # without its transcripts and its cast list
    is_staged: bool = False  # its picture is made up, so it says nothing of how speakers are filmed

    def episodes(self, indices: Sequence[int]) -> "Labelled":
        transcribed, unlisted = (each and each.episodes(indices) for each in (self.transcribed, self.unlisted))
        return replace(self, subtitled=self.subtitled.episodes(indices), transcribed=transcribed, unlisted=unlisted)


def random_episode(example: Example, random: np.random.Generator) -> Example:
    return example.episodes([int(random.integers(len(example.show.episodes)))])


def random_excerpt(example: Example, random: np.random.Generator) -> Example:
    episode = random_episode(example, random)
    length_s = random.choice(EXCERPTS_S)
    start_s = random.uniform(0, max(episode.show.column("end_s").max(initial=0) - length_s, 0))
    part = excerpt(episode, start_s, start_s + length_s)
    return replace(part, show=Show(part.show.episodes, _listed_for(part, random)))


def excerpt(example: Example, start_s: float, end_s: float) -> Example:
    """Of a show of one episode."""
    kept = example.keeping((example.show.column("start_s") >= start_s) & (example.show.column("end_s") <= end_s))
    (episode,) = kept.show.episodes
    script = episode.script
    rows = [row for row, line in enumerate(script.lines) if start_s <= line.start_s < end_s]
    new_row = {row: new for new, row in enumerate(rows)}
    script = Script(
        tuple(script.lines[row] for row in rows),
        tuple(replace(mention, line=new_row[mention.line]) for mention in script.mentions if mention.line in new_row),
        tuple(direction for direction in script.directions if start_s <= direction.start_s < end_s),
        tuple(replace(epithet, line=new_row[epithet.line]) for epithet in script.epithets if epithet.line in new_row),
    )
    return replace(kept, show=Show((replace(episode, script=script),), kept.show.cast))


def _listed_for(example: Example, random: np.random.Generator) -> tuple[Character, ...]:
    """People list the characters of what they have at hand, and a few more."""
    script = example.show.episodes[0].script
    present = {*example.truth, *(mention.name for mention in script.mentions), *(line.speaker for line in script.lines)}
    return tuple(each for each in example.show.cast if each.name in present or random.random() < EXTRA_NAMES)


def with_cast_reordered(example: Example, random: np.random.Generator) -> Example:
    """People's lists are only roughly in order of importance, if at all."""
    cast = example.show.cast
    spread = 100 if random.random() < ANY_ORDER else PLACE_SPREAD
    order = np.argsort(random.normal(np.log(2 + np.arange(len(cast))), spread))
    return replace(example, show=Show(example.show.episodes, tuple(cast[index] for index in order)))


def with_missed_faces(example: Example, random: np.random.Generator) -> Example:
    """As a quicker tracker would give it: with faces missed, and with rougher lip motion or none."""
    kept = example.keeping(random.random(len(example.truth)) > MISSED)
    has_lips = random.random() > NO_LIPS

    def rougher(episode: Episode) -> Episode:
        faces = episode.footage.faces
        lips = np.where(random.random(len(faces)) < MISSED, random.permutation(faces.lip_motion), faces.lip_motion)
        lips = np.where(has_lips & (np.arange(len(faces)) % 3 == 0), lips, np.nan)
        return replace(episode, footage=replace(episode.footage, faces=replace(faces, lip_motion=lips)))

    return replace(kept, show=Show(tuple(map(rougher, kept.show.episodes)), kept.show.cast))


def harder(example: Example, random: np.random.Generator) -> Example:
    """With faces missed, characters who have a second face, leads who are seldom or never named, and misread names."""
    show = example.show
    truth = example.truth
    descriptor = all_descriptors(show)
    scene = track_scenes(show)
    people = np.unique(truth)
    face_of = {name: descriptor[truth == name].mean(axis=0) for name in people}
    centre = np.mean(list(face_of.values()), axis=0)
    for name in np.setdiff1d(people, [UNKNOWN, UNLABELLED]):
        if random.random() < SECOND_FACE:
            changed = (truth == name) & (random.random(scene.max() + 1) < 0.4)[scene]
            descriptor[changed] += centre + random.permutation(face_of[name] - centre) - face_of[name]
    speakers = {line.speaker for episode in show.episodes for line in episode.script.lines}
    cast = tuple(each for each in show.cast if each.name in speakers or random.random() > NAMELESS)
    if not speakers - {""} and random.random() < MAIN_CAST_ONLY:
        cast = tuple(each for each in cast if np.mean(truth == example.spelling.get(each.name, each.name)) > MAIN_SHARE)
    said_share = {character.name: random.uniform(LEAST_SAID, 1) for character in cast}
    episodes = []
    for index, episode in enumerate(show.episodes):
        tracks = replace(episode.footage.tracks, descriptor=descriptor[show.rows(index)])
        mentions = tuple(
            _misread(mention, random) if random.random() < MISREAD else mention
            for mention in episode.script.mentions
            if random.random() < said_share.get(mention.name, 1)
        )
        script = replace(episode.script, mentions=mentions)
        episodes.append(replace(episode, footage=replace(episode.footage, tracks=tracks), script=script))
    if all(each.listed for each in show.cast):  # whoever is not on a user's list is no character to them
        listed = [example.spelling.get(each.name, each.name) for each in cast]
        truth = np.where(np.isin(truth, [UNLABELLED, *listed]), truth, UNKNOWN)
    return with_missed_faces(replace(example, show=Show(tuple(episodes), cast), truth=truth), random)


def _misread(mention: Mention, random: np.random.Generator) -> Mention:
    chances = random.dirichlet((0.3, 0.6, 0.3))  # in the order of Reference
    return replace(
        mention, reference=Reference(int(chances.argmax()) + 1), reference_probability=tuple(chances.tolist())
    )
