"""Boxes on numbered frames, for annotation and tracking tools: CVAT's video XML, and MOTChallenge text."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from facenamer.export import Options
from facenamer.export.contract import track_columns
from facenamer.export.markup import DECLARATION, add, as_text, quoted
from facenamer.export.view import ROUNDING_S, EpisodeView, views
from facenamer.run import Run
from facenamer.support.files import atomic
from facenamer.support.tables import write_table

ATTRIBUTES = ("named_by", "confidence", "group")
BOX = '<box frame="%d" keyframe="1" outside="%d" occluded="0" xtl="%.1f" ytl="%.1f" xbr="%.1f" ybr="%.1f">'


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
        _add_task(view, meta := Element("meta"))
        with atomic(path := view.path(".cvat.xml")) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.write(f"{DECLARATION}<annotations>\n<version>1.1</version>\n{as_text(meta)}")
            file.writelines(_tracks(view))
            file.write("</annotations>\n")
        yield path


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


def _tracks(view: EpisodeView) -> Iterator[str]:
    """Key frames where the face was seen, between which CVAT interpolates, and a box marked outside to end a track.

    A season has millions of boxes, so they are formatted as text: a tree of elements takes ten times as long.
    """
    which, frame, box = view.boxes_by_frame()
    footage, edges = view.episode.footage, np.searchsorted(which, np.arange(len(view.tracks) + 1))
    shapes = np.column_stack([frame, np.zeros(len(frame)), box[:, :2], box[:, :2] + box[:, 2:]])
    seen = np.searchsorted(view.frame_times, footage.faces.time_s - ROUNDING_S)
    for track, row, first, stop in zip(view.tracks, view.kept, edges, edges[1:], strict=False):
        at = seen[footage.first_face[row] : footage.first_face[row + 1]] - frame[first] + first
        keys = shapes[np.union1d(at.clip(first, stop - 1), [first, stop - 1])]
        if frame[stop - 1] + 1 < len(view.frame_times):
            keys = np.vstack([keys, keys[-1] + np.array([1, 1, 0, 0, 0, 0])])
        attributes = "".join(f'<attribute name="{name}">{track[name]}</attribute>' for name in ATTRIBUTES)
        source = "manual" if track["named_by"] == "person" else "auto"
        yield f'<track id="{track["track"]}" label={quoted(track["name"])} source="{source}">\n'
        yield (f"{BOX}{attributes}</box>\n" * len(keys)) % tuple(keys.ravel().tolist())
        yield "</track>\n"
