"""The whole run as data: JSON, Parquet, and the table of probabilities."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from facenamer.export import EXPORTS, Options
from facenamer.export.contract import TABLES, all_track_columns, face_columns
from facenamer.export.view import EpisodeView, views
from facenamer.run import Run
from facenamer.support.files import atomic, write_text
from facenamer.support.tables import write_table

EXPORT_VERSION = 1  # it rises when a field goes or changes its meaning; a new field leaves it as it is
FACE_COLUMNS = ("time_s", "x", "y", "w", "h")
TIMECODES = {"start_timecode": "start_s", "end_timecode": "end_s"}


def write_json(run: Run, options: Options) -> Iterator[Path]:
    content = {
        "version": EXPORT_VERSION,
        "cast": [{"name": character.name, "aliases": character.aliases} for character in run.show.cast],
        "face_columns": FACE_COLUMNS,
        "episodes": [_episode(view) for view in views(run, options)],
    }
    yield write_text(run.folder / EXPORTS / "names.json", json.dumps(content, ensure_ascii=False))


def _episode(view: EpisodeView) -> dict[str, Any]:
    faces = face_columns(view.run, view.index)
    sightings = np.column_stack([faces[column] for column in FACE_COLUMNS])
    of_track = np.split(sightings, np.flatnonzero(np.diff(faces["track"])) + 1)
    tracks = []
    for track, rows in zip(view.tracks, of_track, strict=False):
        timecodes = {column: view.timecode(track[time]) for column, time in TIMECODES.items()}
        tracks.append({**track, **timecodes, "faces": rows.tolist()})
    lines = [
        {"start_s": line.start_s, "end_s": line.end_s, "text": line.text, "speaker": speaker}
        for line, speaker in zip(view.episode.script.lines, view.run.speakers(view.index), strict=True)
    ]
    return {**view.provenance, "tracks": tracks, "lines": lines}


def write_parquet(run: Run, options: Options) -> Iterator[Path]:
    episodes = views(run, options)
    origin = {"version": EXPORT_VERSION, "episodes": [view.provenance for view in episodes]}
    for name, columns in TABLES.items():
        table = pa.table(columns(run), metadata={"facenamer": json.dumps(origin)})
        if name == "tracks":
            # Columns that tracks.csv gains come after the timecodes, so that no column of the export moves.
            place = table.column_names.index("named_by") + 1
            for column, time in reversed(TIMECODES.items()):
                timecodes = [view.timecode(track[time]) for view in episodes for track in view.tracks]
                table = table.add_column(place, column, pa.array(timecodes, pa.string()))
        path = run.folder / EXPORTS / f"{name}.parquet"
        with atomic(path) as scratch:
            pyarrow.parquet.write_table(table, scratch)
        yield path


def write_probabilities(run: Run, options: Options) -> Iterator[Path]:
    tracks = all_track_columns(run)
    columns = {"episode": tracks["episode"], "track": tracks["track"]}
    probability = run.naming.probability[run.is_face].astype(np.float64).round(6)
    for name, column in zip(run.naming.names, probability.T, strict=True):
        # A character may be called "track"; the cast's names are unique, and never end in a space.
        columns[f"{name} " if name in columns else name] = column
    yield write_table(run.folder / EXPORTS / "probabilities.csv", columns)
