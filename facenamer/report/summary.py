"""What the page shows of a run, as JSON values. Tracks are columns, so that a season stays small.

A *person* is one card: a character, an unnamed group, or everything that was marked as no face.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from facenamer import __version__
from facenamer.episode import NOT_A_FACE, Show
from facenamer.footage import Floats, Ints
from facenamer.labels.corrections.ledger import middle_faces
from facenamer.naming.active import centred_unit
from facenamer.script import UNKNOWN

if TYPE_CHECKING:
    from facenamer.run import Run

FACES_ON_A_CARD = 6
LINES_FOR_A_NAME = 8
PEOPLE_IN_MATRIX = 14


def summarize(run: "Run") -> dict[str, Any]:
    show = run.show
    person, names = find_people(run)
    seconds = screen_time(show, person, len(names))
    confidence = np.asarray(run.confidence, float)
    likeness = typicality(show, run.naming.group)
    appeal = likeness * face_size(show) ** 0.5 * confidence
    members = split_rows(person, len(names))
    people = [
        {
            "name": name,
            "kind": {UNKNOWN: "unnamed", NOT_A_FACE: NOT_A_FACE}.get(name, "character"),
            "group": int(run.naming.group[rows[0]]),
            "seconds": round(float(seconds[index]), 1),
            "confidence": round(float(confidence[rows].mean()), 3),
            "faces": _portraits(rows, appeal, run.naming.group),
            "lines": _lines_for(run, name),
        }
        for index, (name, rows) in enumerate(zip(names, members, strict=True))
    ]
    return {
        "title": (run.settings.input or run.folder).resolve().name,
        "version": __version__,
        "method": run.settings.method,
        "problems": [f"{episode}: {problem}" for episode, problem in run.problems.items()],
        "notices": list(run.notices),
        "cast": [character.name for character in show.cast if character.name not in run.hints.renames],
        "episodes": [
            {
                "id": episode.id,
                "duration": episode.footage.source.duration_s,
                "width": episode.footage.source.width,
                "height": episode.footage.source.height,
                "embedder": episode.footage.source.embedder,
                "damage": episode.footage.source.damage,
                "thumbnails": episode.footage.tracks.thumbnail is not None,
            }
            for episode in show.episodes
        ],
        "people": people,
        "together": shared_scenes(show, person, _most_seen(names)),
        "tracks": {
            "episode": show.track_episode.tolist(),
            "number": show.column("number").tolist(),
            "start": rounded(show.column("start_s"), 3),
            "end": rounded(show.column("end_s"), 3),
            "person": person.tolist(),
            "group": run.naming.group.tolist(),
            "confidence": rounded(confidence, 2),
            "likeness": rounded(likeness, 2),
            "checked": np.asarray(run.by_person, int).tolist(),
        },
    }


def rounded(values: Floats, decimals: int) -> list[Any]:
    return np.round(np.nan_to_num(values.astype(float)), decimals).tolist()


def split_rows(key: Ints, count: int) -> list[Ints]:
    """The rows that have each key from 0 to count - 1."""
    return list(np.split(np.argsort(key, kind="stable"), np.cumsum(np.bincount(key, minlength=count)))[:count])


def find_people(run: "Run") -> tuple[Ints, list[str]]:
    """[track] the person, and [person] the name. Characters come first, and each kind by screen time."""
    keys = [
        (2, NOT_A_FACE, 0) if not is_face else (1, UNKNOWN, group) if name == UNKNOWN else (0, str(name), 0)
        for name, group, is_face in zip(run.name, run.naming.group.tolist(), run.is_face, strict=True)
    ]
    index = {key: number for number, key in enumerate(sorted(set(keys)))}
    person = np.array([index[key] for key in keys], int)
    seconds = screen_time(run.show, person, len(index))
    ordered = sorted(index, key=lambda key: (key[0], -seconds[index[key]]))
    return np.argsort([index[key] for key in ordered])[person], [name for _, name, _ in ordered]


def screen_time(show: Show, person: Ints, count: int) -> Floats:
    """[person], seconds on screen. Two faces of one person at once count once."""
    start, end = show.column("start_s").astype(float), show.column("end_s").astype(float)
    # Give each person's each episode a stretch of one long clock, and a running maximum merges overlaps.
    shift = (person * len(show.episodes) + show.track_episode) * (end.max(initial=0) - start.min(initial=0) + 1)
    order = np.argsort(start + shift)
    start, end = (start + shift)[order], (end + shift)[order]
    covered = np.maximum.accumulate(np.append(-np.inf, end))[:-1]
    return np.bincount(person[order], np.maximum(end - np.maximum(start, covered), 0), count).astype(float)


def typicality(show: Show, group: Ints) -> Floats:
    """[track], the cosine between each track and the middle of its group."""
    if not len(group):
        return np.zeros(0)
    direction = centred_unit(show.column("descriptor").astype(np.float32))
    found, index = np.unique(group, return_inverse=True)
    member = csr_array((np.ones(len(index), np.float32), (index, np.arange(len(index)))), (len(found), len(index)))
    middle = member @ direction
    return np.einsum("td,td->t", direction, middle[index]) / np.linalg.norm(middle, axis=1).clip(min=1e-12)[index]


def face_size(show: Show) -> Floats:
    """[track], the height of the middle face, as a share of the picture's."""
    return np.concatenate(
        [
            footage.faces.box[middle_faces(footage), 3] / max(footage.source.height, 1)
            for footage in (episode.footage for episode in show.episodes)
        ]
    )


def shared_scenes(show: Show, person: Ints, chosen: list[int]) -> dict[str, Any]:
    """How many scenes each two of the chosen people are both in; the diagonal is each one's own count."""
    scene = np.concatenate([e.footage.shots.scene[e.footage.track_shot] for e in show.episodes])
    scenes, index = np.unique(np.column_stack([show.track_episode, scene]), axis=0, return_inverse=True)
    present = np.zeros((len(chosen), len(scenes)), int)
    for place, who in enumerate(chosen):
        present[place, index.ravel()[person == who]] = 1
    return {"people": chosen, "scenes": (present @ present.T).tolist()}


def _most_seen(names: list[str]) -> list[int]:
    characters = sum(name not in (UNKNOWN, NOT_A_FACE) for name in names)
    # With few characters, the main unnamed groups fill the table.
    room = min(max(characters, PEOPLE_IN_MATRIX // 2), PEOPLE_IN_MATRIX)
    return [index for index, name in enumerate(names[:room]) if name != NOT_A_FACE]


def _portraits(rows: Ints, appeal: Floats, group: Ints) -> list[int]:
    """The best faces of a person, with each of their groups shown in proportion to its size."""
    rows = rows[np.argsort(-appeal[rows], kind="stable")]
    found, index = np.unique(group[rows], return_inverse=True)
    turn = np.empty(len(rows))
    for members in split_rows(index, len(found)):
        turn[members] = np.arange(1, len(members) + 1) / len(members)
    return rows[np.argsort(turn, kind="stable")[:FACES_ON_A_CARD]].tolist()


def _lines_for(run: "Run", name: str) -> list[dict[str, Any]]:
    reasons = run.naming.reasons.get(name, ())[:LINES_FOR_A_NAME]
    lines = [(reason.episode, run.show.episodes[reason.episode].script.lines[reason.line]) for reason in reasons]
    return [{"episode": int(episode), "start": float(line.start_s), "text": line.text} for episode, line in lines]
