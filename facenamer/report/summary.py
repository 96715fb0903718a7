"""What the page shows of a run, as JSON values. Tracks are columns, so that a season stays small.

A *person* is one card: a character, an unnamed group, or everything that was marked as no face.
"""

from collections import Counter
from dataclasses import asdict
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from facenamer import __version__
from facenamer.appearances import screen_time
from facenamer.appearances.scenes import Scenes, find_scenes, presence
from facenamer.appearances.stats import cast_stats
from facenamer.episode import NOT_A_FACE, Show
from facenamer.footage import Floats, Ints
from facenamer.naming.active import centred_unit
from facenamer.naming.grouping.linkage import averaging, renumber
from facenamer.report.columns import packed
from facenamer.report.episode_labels import short_labels, short_title
from facenamer.report.twins import find_twins
from facenamer.run import Run
from facenamer.script import UNKNOWN

FACES_ON_A_CARD = 6
LINES_FOR_A_NAME = 8
PEOPLE_IN_MATRIX = 14
LEAST_GUESS = 0.05  # a name less likely than this is not worth showing
KINDS = ("character", "unnamed", NOT_A_FACE)


class Person(NamedTuple):
    kind: str
    name: str
    group: int | None = None  # of an unnamed person


def summarize(run: Run) -> dict[str, Any]:
    show = run.show
    people, person = find_people(run)
    scenes = find_scenes(show)
    likeness = typicality(show, run.naming.group)
    guess, guess_confidence = _guesses(run.naming.probability)
    twins = show.memo.recall("twins", show.episodes, lambda: find_twins(show))
    return {
        "title": (run.settings.input or run.folder).resolve().name,
        "version": __version__,
        "method": run.settings.method,
        "problems": [f"{episode}: {problem}" for episode, problem in run.problems.items()],
        "notices": list(run.notices),
        "names": run.naming.names,
        "cast": current_cast(run),
        "photos": [asdict(photo) for photo in run.hints.photos],
        "episodes": _episodes(show, scenes),
        "people": _cards(run, people, person, likeness),
        "together": _shared_scenes(scenes, people, person),
        "season": _season(run),
        "twins": [pair for pair in twins.tolist() if person[pair[0]] == person[pair[1]]],
        "checked": int(run.is_corrected.sum()),
        "tracks": {
            "episode": packed(show.track_episode),
            "number": packed(show.column("number")),
            "start": packed(show.column("start_s"), 3),
            "end": packed(show.column("end_s"), 3),
            "person": packed(person),
            "group": packed(run.naming.group),
            "confidence": packed(run.confidence, 2),
            "guess": packed(guess),
            "guessConfidence": packed(guess_confidence, 2),
            "likeness": packed(likeness, 2),
            "checked": packed(run.is_corrected),
        },
    }


def rounded(values: Floats, decimals: int) -> list[Any]:
    return np.round(np.nan_to_num(values.astype(float)), decimals).tolist()


def current_cast(run: Run) -> list[str]:
    """The cast by the user's names: one that was replaced is gone, unless it has been given again."""
    replaced = run.hints.renames.keys() - run.hints.given_names
    return [character.name for character in run.show.cast if character.name not in replaced]


def find_people(run: Run) -> tuple[list[Person], Ints]:
    """The people, each kind by screen time, and [track] the index of each track's person."""

    @cache
    def person_of(name: str, group: int, is_face: bool) -> Person:
        if not is_face:
            return Person(NOT_A_FACE, NOT_A_FACE)
        return Person("unnamed", name, group) if name == UNKNOWN else Person("character", name)

    of_track = list(map(person_of, run.name, run.naming.group.tolist(), run.is_face.tolist()))
    people = list(dict.fromkeys(of_track))
    index = {each: number for number, each in enumerate(people)}
    person = np.array([index[each] for each in of_track], int)
    seconds = screen_time(run.show, person, len(people))
    order = np.lexsort((-seconds, np.array([KINDS.index(each.kind) for each in people])))
    return [people[each] for each in order], np.argsort(order)[person]


def typicality(show: Show, group: Ints) -> Floats:
    """[track], the cosine between each track and the mean of its group."""
    if not len(group):
        return np.zeros(0)
    group = renumber(group)
    direction = centred_unit(show.column("descriptor").astype(np.float32))
    mean = averaging(group).astype(np.float32) @ direction
    return np.einsum("td,td->t", direction, mean[group]) / np.linalg.norm(mean, axis=1).clip(min=1e-12)[group]


def face_size(show: Show) -> Floats:
    """[track], the height of the middle face, as a share of the picture's."""
    footages = [episode.footage for episode in show.episodes]
    return np.concatenate([each.faces.box[each.middle_face, 3] / max(each.source.height, 1) for each in footages])


def _guesses(probability: Floats) -> tuple[Ints, Floats]:
    """For each row of `probability` [row, name], the likeliest name but `unknown`, or -1, and its probability."""
    named = np.column_stack([np.full(len(probability), LEAST_GUESS), probability[:, :-1]])
    guess = named.argmax(axis=1) - 1
    return guess, np.where(guess < 0, 0, named.max(axis=1))


def _episodes(show: Show, scenes: Scenes) -> list[dict[str, Any]]:
    labels = short_labels([episode.id for episode in show.episodes])
    starts_s = np.split(scenes.start_s, np.flatnonzero(np.diff(scenes.episode)) + 1)
    return [
        {
            "id": episode.id,
            "label": label,
            "title": short_title(episode.id),
            "duration": episode.footage.source.duration_s,
            "width": episode.footage.source.width,
            "height": episode.footage.source.height,
            "embedder": episode.footage.source.embedder,
            "damage": episode.footage.source.damage,
            "thumbnails": episode.footage.tracks.thumbnail is not None,
            "scenes": rounded(start_s, 3),
        }
        for episode, label, start_s in zip(show.episodes, labels, starts_s, strict=True)
    ]


def _cards(run: Run, people: list[Person], person: Ints, likeness: Floats) -> list[dict[str, Any]]:
    if not people:
        return []
    seconds = rounded(screen_time(run.show, person, len(people)), 1)
    mean = averaging(person)
    confidence = rounded(mean @ run.confidence, 3)
    guess, guess_confidence = _guesses(mean @ run.naming.probability)
    appeal = likeness * face_size(run.show) ** 0.5 * (1 + run.confidence)
    portraits = _portraits(person, run.naming.group, appeal)
    cards = []
    for index, each in enumerate(people):
        card = {**each._asdict(), "seconds": seconds[index], "confidence": confidence[index], "faces": portraits[index]}
        if each.kind == "unnamed" and guess[index] >= 0:
            card["guess"] = {
                "name": run.naming.names[guess[index]],
                "confidence": round(guess_confidence[index].item(), 2),
            }
        card["lines"] = _lines_for(run, each.name)
        cards.append(card)
    return cards


def _portraits(person: Ints, group: Ints, appeal: Floats) -> list[list[int]]:
    """[person]: their best faces, with each of their groups shown in proportion to its size. Arrays are [track]."""
    part = renumber(person * (group.max() + 1) + group)
    turn = (1 + _rank_within(part, np.argsort(-appeal, kind="stable"))) / np.bincount(part)[part]
    order = np.lexsort((-appeal, turn))
    portraits: list[list[int]] = [[] for _ in range(person.max() + 1)]
    for row in order[_rank_within(person, order)[order] < FACES_ON_A_CARD].tolist():
        portraits[person[row]].append(row)
    return portraits


def _rank_within(key: Ints, order: Ints) -> Ints:
    """[track]: how many tracks with the same key come earlier in `order`."""
    rows = order[np.argsort(key[order], kind="stable")]
    rank = np.empty(len(key), int)
    rank[rows] = np.arange(len(key)) - np.searchsorted(key[rows], key[rows])
    return rank


def _lines_for(run: Run, name: str) -> list[dict[str, Any]]:
    lines = []
    for reason in run.naming.reasons.get(name, ())[:LINES_FOR_A_NAME]:
        line = run.show.episodes[reason.episode].script.lines[reason.line]
        lines.append({"episode": int(reason.episode), "start": line.start_s, "text": line.text, "kind": reason.kind})
    return lines


def _shared_scenes(scenes: Scenes, people: list[Person], person: Ints) -> dict[str, Any]:
    """How many scenes each two of the most seen people are both in; the diagonal is each one's own count."""
    kinds = Counter(each.kind for each in people)
    # With few characters, the main unnamed groups fill the table.
    room = min(max(kinds["character"], PEOPLE_IN_MATRIX // 2), PEOPLE_IN_MATRIX, len(people) - kinds[NOT_A_FACE])
    is_seen = presence(scenes, np.minimum(person, room), room + 1)[:, :room].astype(int)
    return {"people": list(range(room)), "scenes": (is_seen.T @ is_seen).tolist()}


def _season(run: Run) -> list[dict[str, Any]]:
    """For each character who is seen or heard, their totals in each episode."""
    stats = cast_stats(run)
    return [
        {
            "name": name,
            "screen": rounded(stats.screen_s[:, column], 1),
            "speaking": rounded(stats.speaking_s[:, column], 1),
            "lines": stats.lines[:, column].tolist(),
        }
        for column, name in enumerate(stats.names)
        if name != UNKNOWN
    ]
