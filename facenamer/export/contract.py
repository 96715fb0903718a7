"""The four tables of every run, as columns."""

from typing import Any

import numpy as np
import pyarrow as pa

from facenamer.run import Run

Columns = dict[str, Any]


def track_columns(run: Run, episode_index: int | None = None) -> Columns:
    show = run.show
    columns = {
        "episode": np.array([episode.id for episode in show.episodes], dtype=object)[show.track_episode],
        "track": show.column("number"),
        "start_s": show.column("start_s").round(3),
        "end_s": show.column("end_s").round(3),
        "name": np.array(run.name, dtype=object),
        "confidence": run.confidence.astype(np.float64).round(4),
        "group": run.naming.group,
        "named_by": np.where(run.by_person, "person", "model"),
    }
    kept = run.is_face if episode_index is None else run.is_face & (show.track_episode == episode_index)
    return {name: column[kept] for name, column in columns.items()}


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


TABLES = {"faces": all_face_columns, "lines": line_columns, "mentions": mention_columns, "tracks": track_columns}
