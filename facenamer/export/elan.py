"""ELAN annotation documents (EAF 3.0), with a tier for each character."""

import mimetypes
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from facenamer.appearances.spans import join_spans
from facenamer.export import Options
from facenamer.export.markup import add, write_xml
from facenamer.export.view import EpisodeView, views
from facenamer.run import Run

SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def write_eaf(run: Run, options: Options) -> Iterator[Path]:
    for view in views(run, options):
        yield write_xml(view.path(".eaf"), _document(view))


def _document(view: EpisodeView) -> Element:
    today = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", SCHEMA, AUTHOR="facenamer", DATE=today, FORMAT="3.0", VERSION="3.0")
    header = add(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if video := view.episode.video:
        add(header, "MEDIA_DESCRIPTOR", MEDIA_URL=video.as_uri(), MIME_TYPE=mimetypes.guess_type(video)[0] or "video/*")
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
    starts, ends, stretch = join_spans(start_ms, end_ms, pause_s=-0.5)  # tracks that only touch stay apart
    for index, span_ms in enumerate(zip(starts.astype(int), ends.astype(int), strict=True)):
        for time_ms in span_ms:
            add(slots, "TIME_SLOT", TIME_SLOT_ID=f"ts{len(slots) + 1}", TIME_VALUE=time_ms)
        links = {"TIME_SLOT_REF1": f"ts{len(slots) - 1}", "TIME_SLOT_REF2": f"ts{len(slots)}"}
        annotation = add(add(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ANNOTATION_ID=f"a{len(slots) // 2}", **links)
        notes = [
            f"track {track['track']} by {track['named_by']} {track['confidence']:.2f}"
            for track in map(tracks.__getitem__, np.flatnonzero(stretch == index))
        ]
        add(annotation, "ANNOTATION_VALUE", "; ".join(filter(None, [*notes, view.timecode(span_ms[0] / 1000)])))
