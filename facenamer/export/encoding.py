"""Writing H.264 video with sound."""

import heapq
from collections.abc import Iterable, Iterator
from fractions import Fraction

import av
from av.container import OutputContainer

from facenamer.footage import Floats
from facenamer.sound.soundtrack import TimedPacket
from facenamer.video import VideoInfo

TICK_S = Fraction(1, 90_000)
H264_OPTIONS = {"preset": "veryfast", "crf": "20"}
AAC_OPTIONS = {"b": "160k", "aac_coder": "fast"}
# Colour matrices, numbered as in ITU-T H.273.
BT709 = 1
UNSPECIFIED = 2
BT601 = 6


def add_picture_stream(output: OutputContainer, like: VideoInfo, matrix: int = BT601) -> av.VideoStream:
    stream = output.add_stream("libx264", picture_rate(like), H264_OPTIONS)
    assert isinstance(stream, av.VideoStream)
    encoder = stream.codec_context
    # H.264 in the colour format that every player takes needs even sides.
    encoder.pix_fmt = "yuv420p"
    encoder.width = like.width // 2 * 2
    encoder.height = like.height // 2 * 2
    encoder.colorspace = matrix
    encoder.thread_type = "AUTO"
    stream.time_base = encoder.time_base = TICK_S
    return stream


def picture_rate(info: VideoInfo) -> Fraction:
    return Fraction(info.frame_rate or 25).limit_denominator(1001)


def add_sound_stream(output: OutputContainer, codec: str, rate: int, layout: str) -> av.AudioStream:
    stream = output.add_stream(codec, rate, AAC_OPTIONS if codec == "aac" else {}, layout=layout)
    assert isinstance(stream, av.AudioStream)
    return stream


def encode_pictures(stream: av.VideoStream, pictures: Iterable[tuple[float, av.VideoFrame]]) -> Iterator[TimedPacket]:
    time_s = 0.0
    for time_s, picture in pictures:
        picture.pts = round(time_s / TICK_S)
        picture.time_base = TICK_S
        picture.pict_type = av.video.frame.PictureType.NONE  # or the encoder would copy the source's key frames
        yield from (TimedPacket(time_s, packet) for packet in stream.encode(picture))
    yield from (TimedPacket(time_s, packet) for packet in stream.encode(None))


def encode_sound(stream: av.AudioStream, blocks: Iterable[Floats]) -> Iterator[TimedPacket]:
    """Blocks [sample, channel] of float32, laid end to end."""
    rate = stream.codec_context.sample_rate
    done = 0
    for block in blocks:
        frame = av.AudioFrame.from_ndarray(block.reshape(1, -1), "flt", stream.codec_context.layout.name)
        frame.sample_rate = rate
        frame.time_base = Fraction(1, rate)
        frame.pts = done
        yield from (TimedPacket(done / rate, packet) for packet in stream.encode(frame))
        done += len(block)
    yield from (TimedPacket(done / rate, packet) for packet in stream.encode(None))


def interleave(output: OutputContainer, streams: Iterable[Iterator[TimedPacket]]) -> None:
    for timed in heapq.merge(*streams, key=lambda timed: timed.time_s):
        output.mux(timed.packet)
