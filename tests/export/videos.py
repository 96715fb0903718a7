"""Runs over generated videos. Frame n has grey level 4n, and the sound's pitch rises in steps."""

from dataclasses import replace
from fractions import Fraction

import av
import numpy as np

from facenamer.run.videos import source_checksum
from facenamer.video import probe

FRAMES = 50
PITCH_STEP_S = 0.2


def with_episode(run, **changes):
    return replace(run, show=replace(run.show, episodes=(replace(run.show.episodes[0], **changes),)))


def with_source(run, **changes):
    footage = run.show.episodes[0].footage
    return with_episode(run, footage=replace(footage, source=replace(footage.source, **changes)))


def with_rate(run, frame_rate):
    return with_episode(with_source(run, frame_rate=frame_rate), video=None)


def with_video(run, path, **form):
    write_video(path, **form)
    info = probe(path)
    run = with_source(
        run, checksum=source_checksum(path, None), frame_rate=info.frame_rate, width=info.width, height=info.height
    )
    return with_episode(run, video=path)


def pitch_at(time_s):
    return 300 + 100 * (time_s // PITCH_STEP_S % 30)


def write_video(
    path, rate=25, size=(320, 180), pixel_aspect=1, sound="aac", layout="stereo", timecode=None, start_s=0, options=None
):
    """Two seconds at the default rate, on a clock that starts at `start_s`."""
    with av.open(str(path), "w", options=options) as container:
        codec, quality = ("mpeg2video", {}) if path.suffix == ".vob" else ("libx264", {"crf": "5"})
        video = container.add_stream(codec, rate, quality)
        video.codec_context.width, video.codec_context.height = size
        video.codec_context.sample_aspect_ratio = Fraction(pixel_aspect)
        if timecode:
            video.metadata["timecode"] = timecode
        audio = container.add_stream(sound, 48_000, layout=layout) if sound else None
        count = round(48_000 / rate)
        for index in range(FRAMES):
            frame = av.VideoFrame.from_ndarray(np.full((*size[::-1], 3), 4 * index, np.uint8), "rgb24")
            frame.time_base = 1 / Fraction(rate)
            frame.pts = round(start_s * rate) + index
            container.mux(video.encode(frame))
            if audio:
                time_s = (index * count + np.arange(count)) / 48_000
                tone = 9000 * np.sin(2 * np.pi * pitch_at(time_s) * time_s)
                samples = av.AudioFrame.from_ndarray(tone.astype(np.int16)[None], "s16", "mono")
                samples.sample_rate = 48_000
                samples.time_base = Fraction(1, 48_000)
                samples.pts = start_s * 48_000 + index * count
                container.mux(audio.encode(samples))
        for stream in container.streams:
            container.mux(stream.encode(None))


def mixed(frame):
    samples = frame.to_ndarray()
    return samples.mean(axis=0) if frame.format.is_planar else samples.reshape(frame.samples, -1).mean(axis=1)


def read_video(path):
    """Its frames, and [sample] its sound."""
    with av.open(str(path)) as container:
        frames = list(container.decode())
    sound = [mixed(frame) for frame in frames if isinstance(frame, av.AudioFrame)]
    return [frame for frame in frames if isinstance(frame, av.VideoFrame)], np.hstack(sound or [[]])


def pitch_heard(sound, time_s):
    """In the tenth of a second around the time, to the nearest 10 Hz."""
    first = round((time_s - 0.05) * 48_000)
    return 10 * np.abs(np.fft.rfft(sound[first : first + 4800])).argmax()
