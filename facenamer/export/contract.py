"""The four tables of every run, as columns."""

from typing import Any

import numpy as np
import pyarrow as pa

from facenamer.run import Run

Columns = dict[str, Any]


def track_columns(run: Run, episode_index: int) -> Columns:
    episode, rows = run.show.episodes[episode_index], run.show.rows(episode_index)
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
    rows = [
        (episode.id, round(line.start_s, 3), round(line.end_s, 3), line.text, speaker)
        for index, episode in enumerate(run.show.episodes)
        for line, speaker in zip(episode.script.lines, run.speakers(index), strict=True)
    ]
    return _transpose(("episode", "start_s", "end_s", "text", "speaker"), rows)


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
