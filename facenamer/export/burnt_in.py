"""The video with boxes and names drawn on it, and its sound copied unchanged."""

import heapq
import json
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from matplotlib import colormaps, get_data_path
from PIL import Image, ImageDraw, ImageFont

from facenamer.export import Options
from facenamer.export.view import ROUNDING_S, EpisodeView, views
from facenamer.progress import progress
from facenamer.run import Run
from facenamer.script import UNKNOWN
from facenamer.support.files import atomic
from facenamer.video import VideoInfo, every_frame, probe
from facenamer.video.probe import open_container

TICK_S = Fraction(1, 90_000)
SOUND_FOR_MP4 = {"aac", "mp3", "ac3", "eac3", "opus", "alac"}
GREY = (170, 170, 170)
Timed = tuple[float, av.Packet]


def write_video(run: Run, options: Options) -> Iterator[Path]:
    videos = {view: view.video("format=video") for view in views(run, options)}
    for view, video in videos.items():
        info = probe(video)
        with open_container(video) as source:
            sounds = [stream for stream in source.streams.audio if stream.codec_context and stream.sample_rate]
            fits_mp4 = all(stream.codec.canonical_name in SOUND_FOR_MP4 for stream in sounds)
            path = view.path(".named.mp4" if fits_mp4 else ".named.mkv")
            with atomic(path) as scratch, av.open(str(scratch), "w") as output:
                output.metadata["comment"] = json.dumps(view.origin)
                pictures, sound = _pictures(view, info, output), _sound(source, sounds, info, output)
                for _, packet in heapq.merge(pictures, sound, key=lambda timed: timed[0]):
                    output.mux(packet)
        yield path


def _sound(source: InputContainer, streams: list, info: VideoInfo, output: OutputContainer) -> Iterator[Timed]:
    copies = {stream.index: output.add_stream_from_template(stream) for stream in streams}

    def packets() -> Iterator[Timed]:
        due: dict[int, int] = {}
        for packet in source.demux(streams) if streams else ():
            if packet.pts is None or not packet.size or not packet.time_base:
                continue
            index, stamp = packet.stream_index, packet.pts - round(info.origin_s / packet.time_base)
            if stamp >= due.get(index, stamp):  # a muxer refuses a clock that runs backwards
                packet.pts, packet.dts, packet.stream, due[index] = stamp, stamp, copies[index], stamp + 1
                yield float(stamp * packet.time_base), packet

    return packets()


def _pictures(view: EpisodeView, info: VideoInfo, output: OutputContainer) -> Iterator[Timed]:
    rate = Fraction(info.frame_rate or 25).limit_denominator(1001)
    stream = output.add_stream("libx264", rate, {"preset": "veryfast", "crf": "20"})
    assert isinstance(stream, av.VideoStream)
    # H.264 in the colour format that every player takes needs even sides.
    stream.width, stream.height, stream.pix_fmt = info.width & ~1, info.height & ~1, "yuv420p"
    stream.time_base = stream.codec_context.time_base = TICK_S
    stream.codec_context.colorspace = 6  # BT.601, the matrix that turns our RGB into YUV
    stream.thread_type = "AUTO"
    which, frame, box = view.boxes_by_frame()
    order = np.argsort(frame, kind="stable")
    shown_s = view.frame_times[frame[order]]

    def packets() -> Iterator[Timed]:
        done_s = 0.0
        with progress(f"Drawing {view.episode.id}", info.duration_s, "s") as advance:
            for time_s, pixels in every_frame(info.path):
                pixels = pixels[: stream.height, : stream.width]
                for row in order[slice(*np.searchsorted(shown_s, [time_s - ROUNDING_S, time_s + ROUNDING_S]))]:
                    name = view.tracks[which[row]]["name"]
                    _draw(pixels, box[row], name, view.run.naming.names.index(name))
                picture = av.VideoFrame.from_ndarray(pixels, "rgb24")
                picture.pts, picture.time_base = round(time_s / TICK_S), TICK_S
                yield from ((time_s, packet) for packet in stream.encode(picture))
                advance(time_s - done_s)
                done_s = time_s
        yield from ((done_s, packet) for packet in stream.encode(None))

    return packets()


def _draw(pixels: np.ndarray, box: np.ndarray, name: str, name_index: int) -> None:
    """Draw on pixels [height, width, 3] in place."""
    height, width = pixels.shape[:2]
    colour = GREY if name == UNKNOWN else tuple(colormaps["Set2"](name_index % 7, bytes=True)[:3])
    left, top = box[:2].clip(0, (width - 1, height - 1)).astype(int)
    right, bottom = (box[:2] + box[2:]).clip(0, (width, height)).astype(int)
    inside, line = pixels[top:bottom, left:right], max(height // 270, 1)
    inside[:line] = inside[-line:] = inside[:, :line] = inside[:, -line:] = colour
    if name != UNKNOWN:
        label = _label(name, colour, max(height // 28, 10))[:height, :width]
        top, left = max(top - len(label), 0), min(left, width - label.shape[1])
        pixels[top : top + len(label), left : left + label.shape[1]] = label


@cache
def _label(name: str, colour: tuple[int, ...], size: int) -> np.ndarray:
    font = ImageFont.truetype(Path(get_data_path()) / "fonts/ttf/DejaVuSans.ttf", size)
    image = Image.new("RGB", (round(font.getlength(name)) + size // 2, size * 4 // 3), colour)
    ImageDraw.Draw(image).text((size // 4, size // 12), name, "black", font)
    return np.asarray(image)
