"""OpenTimelineIO timelines for video editors: the episode as one clip, with a marker for each named track."""

from collections.abc import Iterator
from pathlib import Path

import opentimelineio as otio

from facenamer.export import Options
from facenamer.export.view import EpisodeView, views
from facenamer.run import Run
from facenamer.script import UNKNOWN
from facenamer.support.files import write_text

COLOURS = ("RED", "BLUE", "GREEN", "YELLOW", "PURPLE", "CYAN", "ORANGE", "PINK", "MAGENTA")
MILLISECONDS = 1000.0  # the unit where the frame rate is not known


def write_otio(run: Run, options: Options) -> Iterator[Path]:
    for view in views(run, options):
        write_text(path := view.path(".otio"), _timeline(view).to_json_string())
        yield path


def _timeline(view: EpisodeView) -> otio.schema.Timeline:
    rate, episode = view.frame_rate or MILLISECONDS, view.episode

    def span(start_s: float, end_s: float) -> otio.opentime.TimeRange:
        first, length = round(start_s * rate), max(round(end_s * rate) - round(start_s * rate), 1)
        return otio.opentime.TimeRange(
            otio.opentime.RationalTime(first, rate), otio.opentime.RationalTime(length, rate)
        )

    whole = span(0, episode.footage.source.duration_s)
    media = otio.schema.ExternalReference(episode.video.as_uri(), whole) if episode.video else None
    clip = otio.schema.Clip(episode.id, media, whole)
    for track in sorted(view.tracks, key=lambda track: track["start_s"]):
        if track["name"] != UNKNOWN:
            colour = getattr(
                otio.schema.MarkerColor, COLOURS[view.run.naming.names.index(track["name"]) % len(COLOURS)]
            )
            facts = {"facenamer": {**track, "timecode": view.timecode(track["start_s"])}}
            clip.markers.append(
                otio.schema.Marker(track["name"], span(track["start_s"], track["end_s"]), colour, facts)
            )
    return otio.schema.Timeline(episode.id, [otio.schema.Track("Video", [clip])], metadata={"facenamer": view.origin})
