"""What each action of the review saves.

An answer, and a name for a whole person, speak for those faces and their likes. Moving, splitting and striking out
speak for the chosen tracks alone.
"""

import secrets
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, NonNegativeInt

from facenamer.episode import NOT_A_FACE
from facenamer.errors import InputError
from facenamer.labels.corrections.ledger import strays, track_records
from facenamer.labels.corrections.places import Record, line_place
from facenamer.labels.corrections.verdicts import Verdict, Verdicts
from facenamer.report.summary import typicality
from facenamer.run import Run
from facenamer.script import UNKNOWN
from facenamer.support.wording import one_line

LONGEST_NAME = 100

Name = Annotated[str, AfterValidator(one_line)]


class Edit(BaseModel):
    model_config = ConfigDict(extra="ignore", frozen=True)

    action: Literal["answer", "name", "move", "merge", "split", "forget", "rename", "speaker"]
    rows: list[NonNegativeInt] = []
    name: Name = ""  # for a speaker, empty forgets the correction
    was: Name = ""  # for rename: the character's name until now
    into: list[NonNegativeInt] = []  # for merge: the tracks of the unnamed person whom `rows` join
    line: tuple[NonNegativeInt, NonNegativeInt] | None = None  # for speaker: the episode, and its line


def records_for(edit: Edit, run: Run, known: Verdicts) -> list[Record]:
    """The rows that the edit adds to the corrections file, given the verdicts that stand."""
    if edit.action == "rename":
        return [_renamed(edit.was, edit.name, known)]
    if edit.action == "speaker":
        return [_speaker(edit, run, known)]
    if not edit.rows or max(edit.rows + edit.into) >= run.show.track_count:
        raise InputError("Choose tracks of this run.")
    return track_records(run.show, _verdicts(edit, run, known))


def _verdicts(edit: Edit, run: Run, known: Verdicts) -> dict[int, Verdict]:
    rows = set(edit.rows)
    if edit.action == "forget":
        if not rows & known.tracks.keys():
            raise InputError("These tracks have no corrections.")
        return dict.fromkeys(rows & known.tracks.keys(), Verdict())
    if edit.action == "merge":
        return _merged(rows, set(edit.into) - rows, run, known)
    name = UNKNOWN if edit.action == "split" else _spelt(edit.name, known)
    moved = Verdict(name, _new_group() if name == UNKNOWN else "", alone=True)
    if edit.action in ("move", "split") or name == NOT_A_FACE:
        return dict.fromkeys(rows, moved)
    alone = rows & run.hints.alone  # once out of its group, a track no longer speaks for it
    if edit.action == "name":
        alone |= strays(rows, run.naming.group, run.show.track_episode)
    return {row: moved if row in alone else replace(known.tracks.get(row, Verdict()), name=name) for row in rows}


def _merged(rows: set[int], into: set[int], run: Run, known: Verdicts) -> dict[int, Verdict]:
    """The tracks follow the most typical one of `into`, and take any name that it gets."""
    if not into:
        raise InputError("Choose a group to merge into.")
    likeness = typicality(run.show, run.naming.group)
    marker = max(into - run.hints.alone or into, key=lambda row: likeness[row])
    verdict = known.tracks.get(marker, Verdict())
    verdict = replace(verdict, group=verdict.group or _new_group())
    follower = verdict if verdict.alone else Verdict(group=verdict.group, alone=True)
    return dict.fromkeys(rows, follower) | {marker: verdict}


def _renamed(old: str, new: str, known: Verdicts) -> Record:
    if old not in known.names() or old in (UNKNOWN, NOT_A_FACE):
        raise InputError("Choose a character to rename.")
    if new == old:
        raise InputError(f"{old} has that name already.")
    bearer = _spelt(new, known)
    if bearer != old and bearer in (*known.names(), UNKNOWN, NOT_A_FACE):
        raise InputError(f"{new} already means {bearer}; use Merge into if they are one person.")
    return {"was": old, "name": new}


def _speaker(edit: Edit, run: Run, known: Verdicts) -> Record:
    episodes = run.show.episodes
    episode, line = edit.line or (len(episodes), 0)
    if episode >= len(episodes) or line >= len(episodes[episode].script.lines):
        raise InputError("Choose a line of this run.")
    name = edit.name and _spelt(edit.name, known)
    if name == NOT_A_FACE:
        raise InputError("A speaker is a character, or unknown.")
    return {"name": name, **line_place(episodes[episode], line)}


def _spelt(typed: str, known: Verdicts) -> str:
    if not 0 < len(typed) <= LONGEST_NAME:
        raise InputError(f"A name has 1 to {LONGEST_NAME} characters.")
    return known.spelling(typed)[typed]


def _new_group() -> str:
    return f"g{secrets.token_hex(4)}"
