"""The four tables of every run, as columns."""

from typing import Any

import numpy as np
import pyarrow as pa

from facenamer.appearances.scenes import find_scenes
from facenamer.episode import Turn
from facenamer.run import Run
from facenamer.script import UNKNOWN, Line

Columns = dict[str, Any]


def track_columns(run: Run, episode_index: int) -> Columns:
    episode = run.show.episodes[episode_index]
    rows = run.show.rows(episode_index)
    tracks = episode.footage.tracks
    columns = {
        "episode": np.full(len(tracks), episode.id, dtype=object),
        "track": tracks.number,
        "start_s": tracks.start_s.round(3),
        "end_s": tracks.end_s.round(3),
        "name": np.array(run.name[rows], dtype=object),
        "confidence": run.confidence[rows].astype(np.float64).round(4),
        "group": run.naming.group[rows],
        "named_by": np.where(run.by_person[rows], "person", "model"),
        "guess": np.array(run.guess[rows], dtype=object),
        "guess_confidence": run.guess_confidence[rows].astype(np.float64).round(4),
    }
    return {name: column[run.is_face[rows]] for name, column in columns.items()}


def all_track_columns(run: Run) -> Columns:
    parts = [track_columns(run, index) for index in range(len(run.show.episodes))]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def face_columns(run: Run, episode_index: int) -> Columns:
    """One episode's faces, without the episode column."""
    footage = run.show.episodes[episode_index].footage
    faces = footage.faces
    kept = run.is_face[run.show.rows(episode_index)][faces.track]
    return {
        "track": footage.tracks.number[faces.track[kept]],
        "time_s": faces.time_s[kept].round(3),
        **dict(zip("xywh", faces.box[kept].astype(np.float64).round(1).T, strict=True)),
    }


def all_face_columns(run: Run) -> Columns:
    parts = [pa.table(face_columns(run, index)) for index in range(len(run.show.episodes))]
    ids = [pa.repeat(episode.id, len(part)) for episode, part in zip(run.show.episodes, parts, strict=True)]
    joined = pa.concat_tables(parts, promote_options="permissive")
    return {"episode": pa.chunked_array(ids), **dict(zip(joined.column_names, joined.columns, strict=True))}


def line_columns(run: Run) -> Columns:
    scenes = find_scenes(run.show)
    scene = iter(scenes.number[scenes.of_line].tolist())
    rows = []
    for index, episode in enumerate(run.show.episodes):
        lines = episode.script.lines
        turns = run.naming.turns[index] if run.naming.turns else [None] * len(lines)
        for row, (line, speaker, turn) in enumerate(zip(lines, run.speakers(index), turns, strict=True)):
            confidence, source = _grounds(line, turn, (index, row) in run.hints.speakers) if speaker else (0.0, "")
            addressee = turn.addressee if turn and turn.addressee not in (speaker, UNKNOWN) else ""
            times_s = (round(line.start_s, 3), round(line.end_s, 3))
            rows.append((episode.id, *times_s, line.text, speaker, confidence, source, next(scene), addressee))
    names = ("episode", "start_s", "end_s", "text", "speaker", "confidence", "source", "scene", "addressee")
    return _transpose(names, rows)


def _grounds(line: Line, turn: Turn | None, is_corrected: bool) -> tuple[float | None, str]:
    """How likely a line's speaker is to be right, if the method says, and where the name comes from."""
    if is_corrected:
        return 1.0, "person"
    if line.speaker:
        return round(line.speaker_confidence or 1.0, 4), "text"
    if turn is None:
        return None, "face"
    return round(turn.confidence, 4), "voice" if turn.by_voice else "face"


def mention_columns(run: Run) -> Columns:
    rows = [
        (
            episode.id,
            round(episode.script.lines[mention.line].start_s, 3),
            run.hints.renames.get(mention.name, mention.name),
            int(mention.reference),
        )
        for episode in run.show.episodes
        for mention in episode.script.mentions
    ]
    return _transpose(("episode", "start_s", "name", "reference"), rows)


def _transpose(names: tuple[str, ...], rows: list[Any]) -> Columns:
    return {name: [row[index] for row in rows] for index, name in enumerate(names)}


TABLES = {"faces": all_face_columns, "lines": line_columns, "mentions": mention_columns, "tracks": all_track_columns}
