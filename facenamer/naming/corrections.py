"""Corrections, applied around a namer so that they mean the same with every method.

The namer sees the show without its false faces, with the corrected speakers, and with each character under the name
that the text uses. It is told of answers, which speak for a face and its likes, and of no track that speaks for itself
alone. Its result is put back on all tracks under the user's names, and then the user has the last word.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from facenamer.episode import NOT_A_FACE, Episode, Hints, Naming, Show, Turn
from facenamer.footage import Bools, Footage, Ints
from facenamer.script import UNKNOWN, Character
from facenamer.support.rows import take

Value = TypeVar("Value")


def with_hinted_names(show: Show, hints: Hints) -> Show:
    """The show, its cast extended by the names that only these hints give."""
    own = show.without_typed_names()
    pictured = sorted(set(hints.exemplars.name if hints.exemplars else ()) - set(own.names))
    typed = sorted(hints.given_names - {*own.names, *pictured})
    cast = (*own.cast, *map(Character, pictured + typed))
    return show if cast == show.cast else replace(own, cast=cast, typed_names=tuple(typed))


@dataclass(frozen=True)
class NamerView:
    """A show and its hints as a namer is to see them."""

    whole_show: Show  # with its hinted names
    all_hints: Hints

    @cached_property
    def show(self) -> Show:
        episodes = tuple(map(self._episode, range(len(self.whole_show.episodes))))
        speakers = {line: self._text_name(name) for line, name in self.all_hints.speakers.items()}
        return with_hinted_names(replace(self.whole_show, episodes=episodes), replace(self.hints, speakers=speakers))

    @cached_property
    def hints(self) -> Hints:
        hints = self.all_hints
        labels = {row: self._text_name(name) for row, name in hints.labels.items() if row not in hints.alone}
        groups = {row: group for row, group in hints.groups.items() if row not in hints.alone}
        # The one track that marks where others were moved to says nothing of its own group.
        holders = Counter(groups.values())
        markers = {group for row, group in hints.groups.items() if row in hints.alone and holders[group] == 1}
        groups = {row: group for row, group in groups.items() if group not in markers}
        return Hints(self._on_faces(labels), self._on_faces(groups), hints.exemplars, self._on_faces(hints.truth))

    def widen(self, naming: Naming) -> Naming:
        """The namer's result on the whole show, under the user's names."""
        user_name = {name: self.all_hints.renames.get(name, name) for name in naming.names}
        user_name |= {self._text_name(name): name for name in self.all_hints.renames}
        naming = with_names(naming, self.whole_show.names, user_name)
        rows = np.flatnonzero(self._is_face)

        def on_all_tracks(values: np.ndarray) -> np.ndarray:
            wide = np.zeros((len(self._is_face), *values.shape[1:]), values.dtype)
            wide[rows] = values
            return wide

        return replace(
            naming,
            probability=on_all_tracks(naming.probability),
            group=on_all_tracks(naming.group),
            seeds=tuple(int(rows[seed]) for seed in naming.seeds),
            extra=None if naming.extra is None else on_all_tracks(naming.extra),
        )

    @cached_property
    def _is_face(self) -> Bools:
        return ~self.whole_show.mask(self.all_hints.non_faces)

    def _on_faces(self, by_row: Mapping[int, Value]) -> dict[int, Value]:
        new_row = (np.cumsum(self._is_face) - 1).tolist()
        return {new_row[row]: value for row, value in by_row.items() if self._is_face[row]}

    def _text_name(self, name: str) -> str:
        """A renamed character keeps the lines that say the old name. Whoever gets that name next has none of them."""
        renames = self.all_hints.renames
        if name in renames.values():
            return next(old for old, new in renames.items() if new == name)
        return f"{name} (another)" if name in renames else name

    def _episode(self, index: int) -> Episode:
        """The same objects for the same corrections, since namers keep their work by identity."""
        episode = self.whole_show.episodes[index]
        recall = self.whole_show.memo.recall
        is_face = self._is_face[self.whole_show.rows(index)]
        speakers = {line: self._text_name(name) for (at, line), name in self.all_hints.speakers.items() if at == index}
        if is_face.all() and not speakers:
            return episode
        footage = recall(
            ("faces", episode.id), (episode, is_face.tobytes()), lambda: keep_tracks(episode.footage, is_face)
        )
        inputs = (episode, footage, speakers)
        return recall(
            ("lines", episode.id), inputs, lambda: _with_speakers(replace(episode, footage=footage), speakers)
        )


def with_names(naming: Naming, names: tuple[str, ...], new_name: Mapping[str, str]) -> Naming:
    """The naming over the axis `names`, with some of its names replaced."""
    probability = np.zeros((len(naming.group), len(names)), naming.probability.dtype)
    for column, name in enumerate(naming.names):
        probability[:, names.index(new_name.get(name, name))] += naming.probability[:, column]
    reasons = {new_name.get(name, name): lines for name, lines in naming.reasons.items() if lines}
    speakers = tuple(tuple(new_name.get(name, name) for name in episode) for episode in naming.speakers)
    renamed = {old: new for old, new in new_name.items() if old != new}

    def with_new_addressee(turn: Turn) -> Turn:
        return replace(turn, addressee=renamed[turn.addressee]) if turn.addressee in renamed else turn

    turns = tuple(tuple(map(with_new_addressee, episode)) for episode in naming.turns)
    return replace(naming, names=names, probability=probability, reasons=reasons, speakers=speakers, turns=turns)


def with_last_word(naming: Naming, hints: Hints) -> Naming:
    """Each labelled track under its label, and each moved one out of its group. No other track changes."""
    probability = naming.probability.copy()
    group = naming.group.copy()
    certain = dict(zip(naming.names, np.eye(len(naming.names)), strict=True))
    for row, name in hints.labels.items():
        probability[row] = certain[UNKNOWN if name == NOT_A_FACE else name]
    moved = sorted({*hints.alone, *hints.non_faces})
    stays = ~np.isin(np.arange(len(group)), moved)
    likeliest = np.array(naming.names, dtype=object)[probability.argmax(axis=1)]
    marker_of = {value: row for row, value in hints.groups.items() if stays[row]}
    first_new = int(group[stays].max(initial=-1)) + 1
    new_group: dict[object, int] = defaultdict(lambda: first_new + len(new_group))
    home_groups = {name: group[stays & (likeliest == name)] for name in set(hints.labels.values()) - {UNKNOWN}}
    for row in moved:
        name = hints.labels.get(row, "")
        marker = marker_of.get(hints.groups[row]) if row in hints.groups else None
        if not name:
            probability[row] = certain[UNKNOWN] if marker is None else probability[marker]
        if marker is not None:
            group[row] = group[marker]
        elif name in home_groups and len(home_groups[name]):
            group[row] = _home(group[row], home_groups[name])
        else:
            group[row] = new_group[hints.groups.get(row, name)]
    is_labelled = np.isin(np.arange(len(group)), list(hints.labels))
    extra = None if naming.extra is None else np.where(is_labelled, 1, naming.extra)
    return replace(naming, probability=probability, group=group, extra=extra)


def _home(own_group: int, groups: Ints) -> int:
    """A character's largest group, unless the track's own is theirs too."""
    return own_group if own_group in groups else int(np.bincount(groups).argmax())


def keep_tracks(footage: Footage, is_kept: Bools) -> Footage:
    """The footage as if only the tracks of `is_kept` [track] had been detected."""
    if is_kept.all():
        return footage
    faces = take(footage.faces, np.flatnonzero(is_kept[footage.faces.track]))
    faces = replace(faces, track=(np.cumsum(is_kept) - 1)[faces.track])
    return replace(footage, faces=faces, tracks=take(footage.tracks, np.flatnonzero(is_kept)))


def _with_speakers(episode: Episode, speakers: Mapping[int, str]) -> Episode:
    lines = list(episode.script.lines)
    for line, name in speakers.items():
        is_known = name != UNKNOWN
        lines[line] = replace(lines[line], speaker=name if is_known else "", speaker_confidence=float(is_known))
    return replace(episode, script=replace(episode.script, lines=tuple(lines)))
