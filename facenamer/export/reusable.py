"""Exports that facenamer itself reads: the import format, and reviewed names as truth."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from facenamer.episode import NOT_A_FACE
from facenamer.errors import InputError
from facenamer.export import EXPORTS, Options
from facenamer.export.contract import face_columns
from facenamer.export.view import views
from facenamer.run import Run
from facenamer.script import UNKNOWN
from facenamer.support.files import atomic
from facenamer.support.tables import write_table


def write_tracks(run: Run, options: Options) -> Iterator[Path]:
    for view in views(run, options):
        footage = view.episode.footage
        kept = np.isin(footage.faces.track, view.kept)
        measures = {"yaw_deg": footage.faces.yaw_deg[kept], "lip_motion": footage.faces.lip_motion[kept]}
        yield write_table(view.path(".faces.csv.gz", below="tracks"), face_columns(run, view.index) | measures)
        shots = {"start_s": footage.shots.start_s, "end_s": footage.shots.end_s, "scene": footage.shots.scene}
        yield write_table(view.path(".shots.csv", below="tracks"), shots)
        path = view.path(".descriptors.npy", below="tracks")
        with atomic(path) as scratch:
            np.save(scratch, footage.tracks.descriptor[view.kept])
        yield path


def write_truth(run: Run, options: Options) -> Iterator[Path]:
    """Only what a person said: the model's own names would make any score meaningless."""
    if not run.hints.labels:
        raise InputError(f"{run.folder}: no track has been named by a person yet; see `facenamer review`")
    rows = []
    for row, name in sorted(run.hints.labels.items()):
        episode, track = run.show.locate(row)
        footage = episode.footage
        face = footage.middle_face[track]
        place = (round(float(value), 3) for value in (footage.faces.time_s[face], *footage.faces.box[face]))
        person = {UNKNOWN: f"{UNKNOWN}_{run.naming.group[row]}", NOT_A_FACE: ""}.get(name, name)
        rows.append((episode.id, int(footage.tracks.number[track]), *place, name, person))
    header = ("episode", "track", "time_s", *"xywh", "name", "person")
    yield write_table(run.folder / EXPORTS / "truth.csv", dict(zip(header, zip(*rows, strict=True), strict=True)))
