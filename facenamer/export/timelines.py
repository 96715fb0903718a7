"""Timelines for video editors, in OpenTimelineIO and as a CMX 3600 edit decision list.

Editors find a frame by the video's own timecode, so every frame here is counted from the video's start timecode.
"""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from facenamer.errors import InputError
from facenamer.export import Options
from facenamer.export.clock import Clock
from facenamer.export.cuts import Cut
from facenamer.export.view import EpisodeView, views
from facenamer.run import Run
from facenamer.script import UNKNOWN
from facenamer.support.files import write_text
from facenamer.support.wording import one_line

log = logging.getLogger(__name__)

COLOURS = ("RED", "BLUE", "GREEN", "YELLOW", "PURPLE", "CYAN", "ORANGE", "PINK", "MAGENTA")
MILLISECONDS = 1000.0  # the unit where the frame rate is not known
MOST_EDL_EVENTS = 999


def write_otio(run: Run, options: Options) -> Iterator[Path]:
    """Each episode as one clip, with a marker for each named track."""
    for view in views(run, options):
        clock = _clock(view)
        timeline = otio_timeline(view.episode.id, [Cut(view, 0, view.episode.footage.source.duration_s)])
        timeline.global_start_time = RationalTime(clock.first_frame, float(clock.rate))
        timeline.metadata["facenamer"] = view.origin
        timeline.tracks[0][0].markers.extend(_markers(view, clock))
        yield write_text(view.path(".otio"), timeline.to_json_string())


def otio_timeline(title: str, cuts: Sequence[Cut]) -> otio.schema.Timeline:
    pictures = otio.schema.Track("Video", kind=otio.schema.TrackKind.Video)
    sound = otio.schema.Track("Audio", kind=otio.schema.TrackKind.Audio)
    for cut in cuts:
        episode = cut.view.episode
        clock = _clock(cut.view)
        whole = _time_range(clock, 0, episode.footage.source.duration_s)
        used = _time_range(clock, cut.start_s, cut.end_s)
        media = otio.schema.ExternalReference(episode.video.absolute().as_uri(), whole) if episode.video else None
        clip = otio.schema.Clip(episode.id, media, used)
        sound.append(clip.deepcopy() if _has_sound(cut.view) else otio.schema.Gap(duration=used.duration))
        pictures.append(clip)
    return otio.schema.Timeline(title, [pictures, sound] if sound.find_clips() else [pictures])


def edl_text(title: str, cuts: Sequence[Cut]) -> str:
    """The reel AX and a clip's name in a comment are how editors refer to a file."""
    for cut in cuts:
        cut.view.needed_frame_rate()
    clocks = [_clock(cut.view) for cut in cuts]
    if len({clock.rate for clock in clocks}) > 1:
        raise InputError("format=edl: holds one frame rate, and these episodes have several; use format=otio")
    if len(cuts) > MOST_EDL_EVENTS:
        log.warning(
            "Some editors read only %d of these %d events; format=otio has no limit", MOST_EDL_EVENTS, len(cuts)
        )
    rows = [f"TITLE: {one_line(title)}"]
    recorded = 0
    mode = None
    for number, (cut, clock) in enumerate(zip(cuts, clocks, strict=True), start=1):
        if clock.is_drop_frame != mode:
            mode = clock.is_drop_frame
            rows.append("FCM: DROP FRAME" if mode else "FCM: NON-DROP FRAME")
        used = clock.frames(cut.start_s, cut.end_s)
        source = f"{clock.timecode(used.start)} {clock.timecode(used.stop)}"
        record = f"{clocks[0].timecode(recorded)} {clocks[0].timecode(recorded + len(used))}"
        channels = "AA/V" if _has_sound(cut.view) else "V"
        clip_name = one_line(cut.view.origin.get("video", cut.view.episode.id))
        rows.append(f"{number:03}  AX       {channels:<5} C        {source} {record}")
        rows.append(f"* FROM CLIP NAME: {clip_name}")
        recorded += len(used)
    return "\n".join(rows) + "\n"


def _markers(view: EpisodeView, clock: Clock) -> Iterator[otio.schema.Marker]:
    for track in sorted(view.tracks, key=lambda track: track["start_s"]):
        if track["name"] != UNKNOWN:
            colour = COLOURS[view.run.naming.names.index(track["name"]) % len(COLOURS)]
            marked = _time_range(clock, track["start_s"], track["end_s"])
            timecode = clock.timecode(clock.frame(track["start_s"])) if view.frame_rate else None
            yield otio.schema.Marker(track["name"], marked, colour, {"facenamer": {**track, "timecode": timecode}})


def _clock(view: EpisodeView) -> Clock:
    return Clock(view.frame_rate or MILLISECONDS, view.video_info.start_timecode if view.video_info else None)


def _has_sound(view: EpisodeView) -> bool:
    return view.video_info is not None and view.video_info.has_sound


def _time_range(clock: Clock, start_s: float, end_s: float) -> TimeRange:
    frames = clock.frames(start_s, end_s)
    return TimeRange(RationalTime(frames.start, float(clock.rate)), RationalTime(len(frames), float(clock.rate)))
