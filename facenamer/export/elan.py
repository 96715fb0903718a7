"""ELAN annotation documents (EAF 3.0), with a tier for each character."""

import mimetypes
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from facenamer.appearances.spans import join_spans
from facenamer.export import Options
from facenamer.export.markup import DECLARATION, add, as_text
from facenamer.export.view import EpisodeView, views
from facenamer.run import Run
from facenamer.support.files import write_text

SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def write_eaf(run: Run, options: Options) -> Iterator[Path]:
    for view in views(run, options):
        path = view.path(".eaf")
        yield write_text(path, DECLARATION + as_text(_document(view, path.parent)))


def _media(video: Path, folder: Path) -> dict[str, str]:
    """ELAN's addresses are paths with no escapes. A relative one begins with `./` or `../`."""
    whole = video.absolute().as_posix()
    media = {
        "MEDIA_URL": f"file:{whole}" if whole.startswith("//") else f"file:///{whole.lstrip('/')}",
        "MIME_TYPE": mimetypes.guess_type(video)[0] or "video/*",
    }
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        relative = Path(os.path.relpath(video, folder)).as_posix()
        media["RELATIVE_MEDIA_URL"] = relative if relative.startswith("../") else f"./{relative}"
    return media


def _document(view: EpisodeView, folder: Path) -> Element:
    today = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", SCHEMA, AUTHOR="facenamer", DATE=today, FORMAT="3.0", VERSION="3.0")
    header = add(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if view.episode.video:
        add(header, "MEDIA_DESCRIPTOR", **_media(view.episode.video, folder))
    for key, value in view.origin.items():
        add(header, "PROPERTY", value, NAME=key)
    slots = add(root, "TIME_ORDER")
    for name in view.run.naming.names:
        if tracks := [track for track in view.tracks if track["name"] == name]:
            _add_tier(view, add(root, "TIER", LINGUISTIC_TYPE_REF="on screen", TIER_ID=name), slots, tracks)
    add(header, "PROPERTY", len(slots) // 2, NAME="lastUsedAnnotationId")
    slots[:] = sorted(slots, key=lambda slot: int(slot.attrib["TIME_VALUE"]))
    add(root, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID="on screen", TIME_ALIGNABLE="true")
    return root


def _add_tier(view: EpisodeView, tier: Element, slots: Element, tracks: list[dict]) -> None:
    """A tier's annotations may not overlap, so tracks that do are one annotation."""
    start_ms = np.array([max(track["start_s"], 0) * 1000 for track in tracks]).round()
    end_ms = np.maximum(np.array([track["end_s"] * 1000 for track in tracks]).round(), start_ms + 1)
    joined = join_spans(start_ms, end_ms, pause_s=-0.5)  # tracks that only touch stay apart
    for index, (start, end) in enumerate(zip(joined.start_s, joined.end_s, strict=True)):
        links = {"TIME_SLOT_REF1": _add_slot(slots, start), "TIME_SLOT_REF2": _add_slot(slots, end)}
        annotation = add(add(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ANNOTATION_ID=f"a{len(slots) // 2}", **links)
        members = [tracks[member] for member in np.flatnonzero(joined.stretch == index)]
        notes = [f"track {track['track']} by {track['named_by']} {track['confidence']:.2f}" for track in members]
        add(annotation, "ANNOTATION_VALUE", "; ".join(filter(None, [*notes, view.timecode(start / 1000)])))


def _add_slot(slots: Element, time_ms: float) -> str:
    name = f"ts{len(slots) + 1}"
    add(slots, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=int(time_ms))
    return name
