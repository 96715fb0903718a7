"""The moments of a search, from all episodes, as one video with sound.

It has the size and frame rate of the largest episode. Each cut is a whole number of frames, and its sound is cut to
the same length, so the two never drift apart.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PIL import Image, ImageOps

from facenamer import __version__
from facenamer.appearances.search import Query, cast_names, find_moments
from facenamer.errors import InputError
from facenamer.export import EXPORTS, Options, encoding
from facenamer.export.cuts import cuts_of
from facenamer.export.encoding import BT601, BT709, UNSPECIFIED
from facenamer.export.view import file_name, views
from facenamer.footage import Floats
from facenamer.progress import progress
from facenamer.run import Run
from facenamer.sound.soundtrack import SoundReader
from facenamer.support.files import atomic
from facenamer.video import VideoInfo, frames_at, probe
from facenamer.video.frames import decoded_at
from facenamer.video.probe import open_container

JOINED_GAP_S = 1.0
SOUND_RATE = 48_000
SAME_SHAPE = 0.01  # a picture whose aspect ratio differs by more gets black bars


@dataclass(frozen=True)
class _VideoCuts:
    """What is taken from one video."""

    info: VideoInfo
    start_s: list[float]  # [cut]
    frames: list[int]  # [cut], its length in frames of the supercut


def write_supercut(run: Run, options: Options) -> Iterator[Path]:
    query = Query(tuple(cast_names(run, options.name)), options.speaking, options.says)
    if not (query.names or query.says):
        raise InputError("format=supercut: needs name=, such as name=Celia, or says=")
    cuts = cuts_of(find_moments(run, query), views(run, options), JOINED_GAP_S)
    if not cuts:
        raise InputError(f"{query.title}: there is no such moment to cut")
    infos = {view: probe(view.video("format=supercut")) for view in dict.fromkeys(cut.view for cut in cuts)}
    largest = max(infos.values(), key=lambda info: info.width * info.height)
    rate = encoding.picture_rate(largest)
    videos = []
    for view, group in groupby(cuts, key=lambda cut: cut.view):
        mine = list(group)
        frames = [max(round((cut.end_s - cut.start_s) * rate), 1) for cut in mine]
        videos.append(_VideoCuts(infos[view], [cut.start_s for cut in mine], frames))

    path = run.folder / EXPORTS / f"{file_name(query.title)}.mp4"
    with atomic(path) as scratch, av.open(str(scratch), "w") as output:
        output.metadata["title"] = query.title
        output.metadata["comment"] = json.dumps({"facenamer": __version__, "episodes": [v.origin for v in infos]})
        picture_stream = encoding.add_picture_stream(output, largest, _matrix_of(largest))
        streams = [encoding.encode_pictures(picture_stream, _pictures(videos, rate, picture_stream.codec_context))]
        if any(video.info.has_sound for video in videos):
            sound_stream = encoding.add_sound_stream(output, "aac", SOUND_RATE, "stereo")
            streams.append(encoding.encode_sound(sound_stream, _sound(videos, rate)))
        encoding.interleave(output, streams)
    yield path


def _matrix_of(info: VideoInfo) -> int:
    """The video's own colour matrix if it is a usual one, so that its frames need no conversion."""
    matrix = next(decoded_at(info, [0.0])).colorspace
    return matrix if matrix in (BT709, UNSPECIFIED) else BT601


def _pictures(
    videos: list[_VideoCuts], rate: Fraction, encoder: av.VideoCodecContext
) -> Iterator[tuple[float, av.VideoFrame]]:
    frame_s = float(1 / rate)
    reformatter = VideoReformatter()
    done = 0
    with progress("Cutting", sum(sum(video.frames) for video in videos) * frame_s, "s") as advance:
        for video in videos:
            # A little into each frame, since a file may round its timestamps.
            cuts = zip(video.start_s, video.frames, strict=True)
            times_s = np.concatenate([start_s + (np.arange(frames) + 0.25) * frame_s for start_s, frames in cuts])
            for picture in _upright(video.info, times_s.tolist(), encoder.width, encoder.height):
                yield done * frame_s, _as_encoded(picture, encoder, reformatter)
                advance(frame_s)
                done += 1


def _upright(info: VideoInfo, times_s: list[float], width: int, height: int) -> Iterator[av.VideoFrame]:
    """Frames that are ready to be stretched to that size. Most are so as decoded, which saves going through RGB."""
    has_same_shape = abs(info.width * height / (info.height * width) - 1) < SAME_SHAPE
    if has_same_shape and not (info.quarter_turns or info.interlaced or info.is_hdr):
        yield from decoded_at(info, times_s)
        return
    for pixels in frames_at(info.path, times_s):
        fitted = pixels if has_same_shape else np.asarray(ImageOps.pad(Image.fromarray(pixels), (width, height)))
        yield av.VideoFrame.from_ndarray(fitted, "rgb24")


def _as_encoded(picture: av.VideoFrame, encoder: av.VideoCodecContext, reformatter: VideoReformatter) -> av.VideoFrame:
    is_rgb = picture.format.is_rgb
    has_other_matrix = is_rgb or picture.colorspace not in (encoder.colorspace, UNSPECIFIED)
    matrix = Colorspace.ITU709 if encoder.colorspace == BT709 else Colorspace.ITU601
    return reformatter.reformat(
        picture,
        encoder.width,
        encoder.height,
        "yuv420p",
        dst_colorspace=matrix if has_other_matrix else None,
        dst_color_range=ColorRange.MPEG if is_rgb or picture.color_range == ColorRange.JPEG else None,
    )


def _sound(videos: list[_VideoCuts], rate: Fraction) -> Iterator[Floats]:
    """Blocks [sample, channel] of a second at most."""
    frames_done = 0
    samples_done = 0
    for video in videos:
        with open_container(video.info.path) as container:
            stream = container.streams.best("audio")
            is_heard = isinstance(stream, av.AudioStream) and stream.codec_context is not None
            reader = SoundReader(stream, video.info, SOUND_RATE, "stereo") if is_heard else None  # type: ignore[arg-type]
            for start_s, frames in zip(video.start_s, video.frames, strict=True):
                frames_done += frames
                count = round(frames_done / rate * SOUND_RATE) - samples_done
                samples_done += count
                for offset in range(0, count, SOUND_RATE):
                    length = min(SOUND_RATE, count - offset)
                    first = round(start_s * SOUND_RATE) + offset
                    yield reader.read(first, length) if reader else np.zeros((length, 2), np.float32)
