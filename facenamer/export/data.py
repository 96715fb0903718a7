"""The whole run as data: JSON, Parquet, and the table of probabilities."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from facenamer.export import Options
from facenamer.export.contract import TABLES, all_track_columns, face_columns
from facenamer.export.view import EpisodeView, provenance, views
from facenamer.run import Run
from facenamer.support.files import atomic, write_text
from facenamer.support.tables import write_table

EXPORT_VERSION = 1


def _timecodes(view: EpisodeView, track: dict[str, Any]) -> dict[str, str | None]:
    return {"start_timecode": view.timecode(track["start_s"]), "end_timecode": view.timecode(track["end_s"])}


def _episode(view: EpisodeView) -> dict[str, Any]:
    faces = face_columns(view.run, view.index)
    sightings = np.column_stack([faces[column] for column in ("time_s", *"xywh")])
    of_track = np.split(sightings, np.flatnonzero(np.diff(faces["track"])) + 1)
    return {
        **provenance(view.run, view.episode),
        "tracks": [
            {**track, **_timecodes(view, track), "faces": rows.tolist()}
            for track, rows in zip(view.tracks, of_track, strict=False)
        ],
        "lines": [
            {"start_s": line.start_s, "end_s": line.end_s, "text": line.text, "speaker": speaker}
            for line, speaker in zip(view.episode.script.lines, view.run.speakers(view.index), strict=True)
        ],
    }


def write_json(run: Run, options: Options) -> Iterator[Path]:
    content = {
        "version": EXPORT_VERSION,
        "cast": [vars(character) for character in run.show.cast],
        "face_columns": ["time_s", *"xywh"],
        "episodes": [_episode(view) for view in views(run, options)],
    }
    write_text(path := options.folder / "names.json", json.dumps(content, ensure_ascii=False))
    yield path


def write_parquet(run: Run, options: Options) -> Iterator[Path]:
    origin = {"version": EXPORT_VERSION, "episodes": [provenance(run, episode) for episode in run.show.episodes]}
    for name, columns in TABLES.items():
        table = pa.table(columns(run), metadata={"facenamer": json.dumps(origin)})
        if name == "tracks":
            codes = [_timecodes(view, track) for view in views(run, options) for track in view.tracks]
            for column in ("start_timecode", "end_timecode"):
                table = table.append_column(column, pa.array([code[column] for code in codes], pa.string()))
        with atomic(path := options.folder / f"{name}.parquet") as scratch:
            pyarrow.parquet.write_table(table, scratch)
        yield path


def write_probabilities(run: Run, options: Options) -> Iterator[Path]:
    tracks = all_track_columns(run)
    probability = run.naming.probability[run.is_face].astype(np.float64).round(6)
    # A character may be called "track"; the cast's names are unique, and never end in a space.
    headings = [f"{name} " if name in ("episode", "track") else name for name in run.naming.names]
    columns = {
        "episode": tracks["episode"],
        "track": tracks["track"],
        **dict(zip(headings, probability.T, strict=True)),
    }
    with atomic(path := options.folder / "probabilities.csv") as scratch:
        write_table(scratch, columns)
    yield path
