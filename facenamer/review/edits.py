"""What each action of the review says about which tracks, and how a run looks with it before it has spread."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, NonNegativeInt

from facenamer.episode import NOT_A_FACE, Hints
from facenamer.errors import InputError
from facenamer.labels import first_forms
from facenamer.labels.corrections.ledger import Verdict
from facenamer.labels.corrections.renames import with_new_names
from facenamer.naming import with_hinted_names
from facenamer.report.summary import typicality
from facenamer.run import Run
from facenamer.script import UNKNOWN

LONGEST_NAME = 100
ANCHORS = 3  # tracks that stand for a group after a split or a rename


def _one_line(name: str) -> str:
    return " ".join("".join(" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in name).split())


class Edit(BaseModel):
    model_config = ConfigDict(extra="ignore", frozen=True)

    action: Literal["name", "answer", "rename", "merge", "split", "forget"]
    rows: list[NonNegativeInt]
    name: Annotated[str, AfterValidator(_one_line)] = ""  # for name, answer and rename
    into: list[NonNegativeInt] = []  # for merge: the tracks of the unnamed group that `rows` join


def verdicts_for(edit: Edit, run: Run, known: Mapping[int, Verdict]) -> dict[int, Verdict]:
    """What is to be saved of each track that the edit touches, given the verdicts that stand."""
    if not edit.rows or max(edit.rows + edit.into) >= run.show.track_count:
        raise InputError("Choose tracks of this run.")
    rows = set(edit.rows)
    if edit.action == "forget":
        if not rows & known.keys():
            raise InputError("These tracks have no corrections.")
        return dict.fromkeys(rows & known.keys(), Verdict())
    if edit.action in ("name", "answer"):
        return _named(rows, edit.name, run, known)
    if edit.action == "rename":
        return _renamed(rows, edit.name, run, known)
    if edit.action == "merge":
        if not edit.into:
            raise InputError("Choose a group to merge into.")
        return _regrouped(rows | set(edit.into), run)
    return _regrouped(rows, run) | _anchored(rows, run, known)


def _named(rows: set[int], typed: str, run: Run, known: Mapping[int, Verdict]) -> dict[int, Verdict]:
    if not 0 < len(typed) <= LONGEST_NAME:
        raise InputError(f"A name has 1 to {LONGEST_NAME} characters.")
    name = first_forms([typed], run.show)[typed]
    # A track that is named apart from the rest of a group that the user made has left that group.
    left = {verdict.group for row, verdict in known.items() if row not in rows and verdict.name != name}
    groups = {row: known.get(row, Verdict()).group for row in rows}
    return {row: Verdict(name, "" if group in left else group) for row, group in groups.items()}


def _renamed(rows: set[int], typed: str, run: Run, known: Mapping[int, Verdict]) -> dict[int, Verdict]:
    """A few typical tracks carry the new name. The model still judges the others, which the user has not seen."""
    names = {run.name[row] for row in rows}
    if len(names) > 1 or UNKNOWN in names:
        raise InputError("Only one character can be renamed at a time.")
    likeness = typicality(run.show, run.naming.group) * np.bincount(run.naming.group)[run.naming.group]
    verdicts = _named(set(sorted(rows, key=lambda row: -likeness[row])[:ANCHORS]), typed, run, known)
    if (name := next(iter(verdicts.values())).name) in (*run.name, *run.hints.renames.values(), UNKNOWN, NOT_A_FACE):
        raise InputError(f"{typed} is a form of {name} already; cast.txt says which form comes first.")
    return {row: replace(known.get(row, Verdict()), name=name) for row in verdicts}


def _regrouped(rows: set[int], run: Run) -> dict[int, Verdict]:
    """One new person. Tracks that had a name are not that character; the others stay open to any name."""
    group = _new_group()
    return {row: Verdict(UNKNOWN if run.name[row] != UNKNOWN or run.by_person[row] else "", group) for row in rows}


def _anchored(split: set[int], run: Run, known: Mapping[int, Verdict]) -> dict[int, Verdict]:
    """The other side of a split: the most typical tracks of what remains of each group."""
    group, likeness = run.naming.group, typicality(run.show, run.naming.group)
    verdicts = {}
    for each in np.unique(group[list(split)]):
        rest = [row for row in np.flatnonzero(group == each).tolist() if row not in split]
        if not any(known[row].group for row in rest if row in known):
            token = _new_group()
            for row in sorted(rest, key=lambda row: -likeness[row])[:ANCHORS]:
                verdicts[row] = replace(known.get(row, Verdict()), group=token)
    return verdicts


def _new_group() -> str:
    return f"g{secrets.token_hex(4)}"


def preview(run: Run, hints: Hints) -> Run:
    """The run with the hinted tracks changed and no others. It takes no time, whatever the method."""
    show = with_hinted_names(run.show, hints)
    column = {name: index for index, name in enumerate(show.names)} | {NOT_A_FACE: len(show.names) - 1}
    probability = np.zeros((show.track_count, len(show.names)))
    probability[:, [column[name] for name in run.naming.names]] = run.naming.probability
    naming = replace(run.naming, names=show.names, probability=probability, group=_with_groups(run, hints))
    naming = with_new_names(naming, {run.hints.renames.get(old, old): new for old, new in hints.renames.items()})
    naming.probability[list(hints.labels)] = 0
    naming.probability[list(hints.labels), [column[name] for name in hints.labels.values()]] = 1
    return replace(run, show=show, naming=naming, hints=hints)


def _with_groups(run: Run, hints: Hints) -> np.ndarray:
    group = run.naming.group.copy()
    if hints.groups == run.hints.groups:
        return group
    members = defaultdict(list)
    for row, hinted in hints.groups.items():
        members[hinted].append(row)
    likeness, taken = typicality(run.show, group), set()
    # Where two sides of a split claim one group, it stays with the side that is more typical of it.
    for rows in sorted(members.values(), key=lambda rows: -likeness[rows].mean()):
        usual = Counter(group[rows].tolist()).most_common(1)[0][0]
        group[rows] = group.max() + 1 if usual in taken else usual
        taken.add(usual)
    return group
