"""The video with boxes and names drawn over it, and all its sound."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from matplotlib import colormaps, get_data_path
from PIL import Image, ImageDraw, ImageFont

from facenamer.export import Options
from facenamer.export.encoding import (
    TimedPacket,
    add_picture_stream,
    add_sound_stream,
    encode_pictures,
    encode_sound,
    interleave,
)
from facenamer.export.frame_boxes import ROUNDING_S, frame_boxes
from facenamer.export.view import EpisodeView, views
from facenamer.footage import Floats
from facenamer.progress import progress
from facenamer.run import Run
from facenamer.script import UNKNOWN
from facenamer.sound.soundtrack import SoundReader, sound_packets
from facenamer.support.files import atomic
from facenamer.video import VideoInfo, every_frame, probe
from facenamer.video.probe import open_container

COPIED_TO_MP4 = {"aac", "mp3", "ac3", "eac3", "opus", "alac"}
COPIED_TO_MKV = COPIED_TO_MP4 | {"mp2", "vorbis", "flac", "dts", "truehd", "pcm_s16le", "pcm_s24le"}
AAC_RATE = 48_000
GREY = (170, 170, 170)


def write_video(run: Run, options: Options) -> Iterator[Path]:
    videos = {view: probe(view.video("format=video")) for view in views(run, options)}
    for view, info in videos.items():
        with open_container(info.path) as source:
            sounds = [stream for stream in source.streams.audio if _is_readable(stream)]
            codecs = {stream.index: _output_codec(stream) for stream in sounds}
        path = view.path(".named.mp4" if set(codecs.values()) <= COPIED_TO_MP4 else ".named.mkv")
        with atomic(path) as scratch, av.open(str(scratch), "w") as output, ExitStack() as sources:
            output.metadata["comment"] = json.dumps(view.origin)
            picture_stream = add_picture_stream(output, info)
            streams = [encode_pictures(picture_stream, _pictures(view, info, picture_stream))]
            for index, codec in codecs.items():
                sound = sources.enter_context(open_container(info.path)).streams[index]
                assert isinstance(sound, av.AudioStream)
                streams.append(_add_sound(output, sound, codec, info, view.episode.footage.source.duration_s))
            interleave(output, streams)
        yield path


def _is_readable(stream: av.AudioStream) -> bool:
    return stream.codec_context is not None and stream.codec_context.sample_rate > 0


def _output_codec(stream: av.AudioStream) -> str:
    """Its own where the output can hold it. Lossless sound, as on DVDs and Blu-rays, stays lossless."""
    codec = stream.codec_context.codec
    if codec.canonical_name in COPIED_TO_MKV:
        return codec.canonical_name
    return "pcm_s24le" if codec.lossless else "aac"


def _add_sound(
    output: OutputContainer, source: av.AudioStream, codec: str, info: VideoInfo, duration_s: float
) -> Iterator[TimedPacket]:
    decoder = source.codec_context
    if codec == decoder.codec.canonical_name:
        return _copied(sound_packets(source, info), output.add_stream_from_template(source))
    rate = AAC_RATE if codec == "aac" else decoder.sample_rate
    layout = "stereo" if codec == "aac" else decoder.layout.name
    reader = SoundReader(source, info, rate, layout)
    count = round(duration_s * rate)
    seconds = (reader.read(first, min(rate, count - first)) for first in range(0, count, rate))
    return encode_sound(add_sound_stream(output, codec, rate, layout), seconds)


def _copied(packets: Iterator[TimedPacket], stream: av.AudioStream) -> Iterator[TimedPacket]:
    latest = None
    for timed in packets:
        packet = timed.packet
        stamp = round(timed.time_s / packet.time_base)
        if latest is None or stamp > latest:  # a muxer refuses a clock that runs backwards
            packet.pts = packet.dts = latest = stamp
            packet.stream = stream
            yield timed


def _pictures(view: EpisodeView, info: VideoInfo, stream: av.VideoStream) -> Iterator[tuple[float, av.VideoFrame]]:
    boxes = frame_boxes(view)
    order = np.argsort(boxes.frame, kind="stable")
    shown_s = boxes.frame_times[boxes.frame[order]]
    done_s = 0.0
    with progress(f"Drawing {view.episode.id}", info.duration_s, "s") as advance:
        for time_s, pixels in every_frame(info.path):
            pixels = pixels[: stream.codec_context.height, : stream.codec_context.width]
            first, stop = np.searchsorted(shown_s, [time_s - ROUNDING_S, time_s + ROUNDING_S])
            for row in order[first:stop]:
                name = view.tracks[boxes.track[row]]["name"]
                _draw(pixels, boxes.box[row], name, view.run.naming.names.index(name))
            yield time_s, av.VideoFrame.from_ndarray(pixels, "rgb24")
            advance(time_s - done_s)
            done_s = time_s


def _draw(pixels: np.ndarray, box: Floats, name: str, name_index: int) -> None:
    """Draw on pixels [height, width, 3] in place."""
    height, width = pixels.shape[:2]
    colour = GREY if name == UNKNOWN else tuple(colormaps["Set2"](name_index % 7, bytes=True)[:3])
    left, top = box[:2].clip(0, (width - 1, height - 1)).astype(int)
    right, bottom = (box[:2] + box[2:]).clip(0, (width, height)).astype(int)
    inside = pixels[top:bottom, left:right]
    line = max(height // 270, 1)
    inside[:line] = inside[-line:] = inside[:, :line] = inside[:, -line:] = colour
    if name != UNKNOWN:
        label = _label(name, colour, max(height // 28, 10))[:height, :width]
        top = max(top - len(label), 0)
        left = min(left, width - label.shape[1])
        pixels[top : top + len(label), left : left + label.shape[1]] = label


@cache
def _label(name: str, colour: tuple[int, ...], size: int) -> np.ndarray:
    font = ImageFont.truetype(Path(get_data_path()) / "fonts/ttf/DejaVuSans.ttf", size)
    image = Image.new("RGB", (round(font.getlength(name)) + size // 2, size * 4 // 3), colour)
    ImageDraw.Draw(image).text((size // 4, size // 12), name, "black", font)
    return np.asarray(image)
