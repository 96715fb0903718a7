"""Boxes on numbered frames, for annotation and tracking tools: CVAT's video XML, and MOTChallenge text.

These tools turn a frame upright but do not stretch it, so an anamorphic video's boxes are in its stored pixels.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from facenamer.export import Options
from facenamer.export.contract import track_columns
from facenamer.export.frame_boxes import ROUNDING_S, FrameBoxes, frame_boxes
from facenamer.export.markup import DECLARATION, add, add_fields, as_text, quoted
from facenamer.export.view import EpisodeView, views
from facenamer.run import Run
from facenamer.support.files import atomic
from facenamer.support.tables import write_table

MOT_ROW = "%d,%d,%.1f,%.1f,%.1f,%.1f,1,-1,-1,-1"
CVAT_ATTRIBUTES = ("named_by", "confidence", "group")
CVAT_BOX = '<box frame="%d" keyframe="1" outside="%d" occluded="0" xtl="%.1f" ytl="%.1f" xbr="%.1f" ybr="%.1f">'


def write_mot(run: Run, options: Options) -> Iterator[Path]:
    """MOTChallenge counts frames and pixels from 1, and has no room for names, which go in a table beside it."""
    for view in views(run, options):
        boxes = _stored_boxes(view)
        tracks = track_columns(run, view.index)
        rows = np.column_stack([boxes.frame + 1, tracks["track"][boxes.track], boxes.box + np.array([1, 1, 0, 0])])
        path = view.path(".mot.txt")
        with atomic(path) as scratch:
            np.savetxt(scratch, rows[np.argsort(boxes.frame, kind="stable")], MOT_ROW)
        yield path
        yield write_table(view.path(".mot.names.csv"), tracks)


def write_cvat(run: Run, options: Options) -> Iterator[Path]:
    for view in views(run, options):
        boxes = _stored_boxes(view)
        meta = _cvat_meta(view, len(boxes.frame_times))
        path = view.path(".cvat.xml")
        with atomic(path) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.write(f"{DECLARATION}<annotations>\n<version>1.1</version>\n{as_text(meta)}")
            file.writelines(_cvat_tracks(view, boxes))
            file.write("</annotations>\n")
        yield path


def _stored_size(view: EpisodeView) -> tuple[int, int]:
    source = view.episode.footage.source
    return view.video_info.stored_size if view.video_info else (source.width, source.height)


def _stored_boxes(view: EpisodeView) -> FrameBoxes:
    boxes = frame_boxes(view)
    if not view.video_info:
        return boxes
    scale = np.divide(view.video_info.stored_size, (view.video_info.width, view.video_info.height))
    return replace(boxes, box=boxes.box * np.tile(scale, 2))


def _cvat_meta(view: EpisodeView, frames: int) -> Element:
    meta = Element("meta")
    task = add_fields(
        meta, "task", name=view.episode.id, size=frames, mode="interpolation", start_frame=0, stop_frame=frames - 1
    )
    labels = add(task, "labels")
    for name in view.run.naming.names:
        attributes = add(add_fields(labels, "label", name=name), "attributes")
        for key in CVAT_ATTRIBUTES:
            add_fields(attributes, "attribute", name=key, mutable=False, input_type="text", default_value="", values="")
    width, height = _stored_size(view)
    add_fields(task, "original_size", width=width, height=height)
    add(meta, "facenamer", **view.origin)
    return meta


def _cvat_tracks(view: EpisodeView, boxes: FrameBoxes) -> Iterator[str]:
    """Key frames where the face was seen, between which CVAT interpolates, and a box marked outside to end a track.

    A season has millions of boxes, so they are formatted as text: a tree of elements takes ten times as long.
    """
    footage = view.episode.footage
    first_box = np.searchsorted(boxes.track, np.arange(len(view.tracks) + 1))
    top_left = boxes.box[:, :2]
    is_outside = np.zeros(len(boxes.frame))
    shapes = np.column_stack([boxes.frame, is_outside, top_left, top_left + boxes.box[:, 2:]])  # as in CVAT_BOX
    face_frame = np.searchsorted(boxes.frame_times, footage.faces.time_s - ROUNDING_S)
    for index, (track, row) in enumerate(zip(view.tracks, view.kept, strict=True)):
        first = first_box[index]
        last = first_box[index + 1] - 1
        seen = first + face_frame[footage.first_face[row] : footage.first_face[row + 1]] - boxes.frame[first]
        keys = shapes[np.union1d(seen.clip(first, last), [first, last])]
        if boxes.frame[last] + 1 < len(boxes.frame_times):
            keys = np.vstack([keys, keys[-1] + np.array([1, 1, 0, 0, 0, 0])])  # the next frame, outside
        attributes = "".join(f'<attribute name="{name}">{track[name]}</attribute>' for name in CVAT_ATTRIBUTES)
        source = "manual" if track["named_by"] == "person" else "auto"
        yield f'<track id="{track["track"]}" label={quoted(track["name"])} source="{source}">\n'
        yield (f"{CVAT_BOX}{attributes}</box>\n" * len(keys)) % tuple(keys.ravel().tolist())
        yield "</track>\n"
