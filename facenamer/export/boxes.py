"""Boxes on numbered frames, for annotation and tracking tools: CVAT's video XML, and MOTChallenge text."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from facenamer.export import Options
from facenamer.export.contract import track_columns
from facenamer.export.markup import add, write_xml
from facenamer.export.view import EpisodeView, views
from facenamer.files import atomic
from facenamer.run import Run
from facenamer.tables import write_table

ATTRIBUTES = ("named_by", "confidence", "group")


def write_mot(run: Run, options: Options) -> Iterator[Path]:
    """MOTChallenge counts frames and pixels from 1, and has no room for names, which go in a table beside it."""
    for view in views(run, options):
        which, frame, box = view.boxes_by_frame()
        tracks = track_columns(run, view.index)
        rows = np.column_stack([frame + 1, tracks["track"][which], box + np.array([1, 1, 0, 0])])
        with atomic(path := view.path(".mot.txt")) as scratch:
            np.savetxt(scratch, rows[np.argsort(frame, kind="stable")], "%d,%d,%.1f,%.1f,%.1f,%.1f,1,-1,-1,-1")
        yield path
        with atomic(path := view.path(".mot.names.csv")) as scratch:
            write_table(scratch, tracks)
        yield path


def write_cvat(run: Run, options: Options) -> Iterator[Path]:
    for view in views(run, options):
        root = Element("annotations")
        add(root, "version", "1.1")
        _add_task(view, add(root, "meta"))
        _add_tracks(view, root)
        yield write_xml(view.path(".cvat.xml"), root)


def _add_task(view: EpisodeView, meta: Element) -> None:
    task, source, frames = add(meta, "task"), view.episode.footage.source, len(view.frame_times)
    facts = {
        "name": view.episode.id,
        "size": frames,
        "mode": "interpolation",
        "start_frame": 0,
        "stop_frame": frames - 1,
    }
    for tag, text in facts.items():
        add(task, tag, text)
    labels = add(task, "labels")
    for name in view.run.naming.names:
        add(label := add(labels, "label"), "name", name)
        attributes = add(label, "attributes")
        for key in ATTRIBUTES:
            attribute = add(attributes, "attribute")
            for tag, text in {
                "name": key,
                "mutable": False,
                "input_type": "text",
                "default_value": "",
                "values": "",
            }.items():
                add(attribute, tag, text)
    add(size := add(task, "original_size"), "width", source.width)
    add(size, "height", source.height)
    add(meta, "facenamer", **view.origin)


def _add_tracks(view: EpisodeView, root: Element) -> None:
    """Key frames where the face was seen, between which CVAT interpolates, and a box marked outside to end a track."""
    which, frame, box = view.boxes_by_frame()
    footage, edges = view.episode.footage, np.searchsorted(which, np.arange(len(view.tracks) + 1))
    corners = np.column_stack([box[:, :2], box[:, :2] + box[:, 2:]]).round(1).tolist()
    seen = np.searchsorted(view.frame_times, footage.faces.time_s - 1e-3)
    for track, row, first, stop in zip(view.tracks, view.kept, edges, edges[1:], strict=False):
        by_person = track["named_by"] == "person"
        element = add(root, "track", id=track["track"], label=track["name"], source="manual" if by_person else "auto")
        at = seen[footage.first_face[row] : footage.first_face[row + 1]] - frame[first] + first
        keys = [(key, 0) for key in np.unique([first, *at.clip(first, stop - 1), stop - 1])]
        for key, outside in keys + [(stop - 1, 1)] * int(frame[stop - 1] + 1 < len(view.frame_times)):
            place = dict(zip(("xtl", "ytl", "xbr", "ybr"), corners[key], strict=True))
            shape = add(element, "box", frame=frame[key] + outside, keyframe=1, outside=outside, occluded=0, **place)
            for name in ATTRIBUTES:
                add(shape, "attribute", track[name], name=name)
