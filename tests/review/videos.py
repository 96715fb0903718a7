"""Videos whose brightness tells the second, given to a run of imported tracks."""

from dataclasses import replace
from fractions import Fraction

import av
import numpy as np

from facenamer.pipeline import write_run

RATE = 8
GREY_A_SECOND = 20
GREYS = 12  # after which they start again
SOUND_RATE_HZ = 48_000
LOUD_SECOND = 5


def seconds_shown(grey):
    return round(grey / GREY_A_SECOND)


def write_video(path, seconds=GREYS, start_s=0, codec="libx264", sound=None):
    """With a `sound` codec, it is silent but for a tone in LOUD_SECOND."""
    with av.open(path, "w") as container:
        quickest = {"preset": "ultrafast"} if codec == "libx264" else {"deadline": "realtime", "cpu-used": "8"}
        options = {"bf": "0", "g": str(RATE), **quickest}
        picture = container.add_stream(codec, rate=RATE, width=160, height=80, options=options)
        audio = sound and container.add_stream(sound, rate=SOUND_RATE_HZ, layout="mono")
        tone = np.sin(np.arange(SOUND_RATE_HZ, dtype=np.float32) / 20)[None] / 2
        for second in range(seconds):
            for index in range(RATE):
                frame = av.VideoFrame.from_ndarray(np.full((80, 160, 3), second % GREYS * GREY_A_SECOND, np.uint8))
                frame.pts = (start_s + second) * RATE + index
                container.mux(picture.encode(frame))
            if audio:
                samples = av.AudioFrame.from_ndarray(tone * (second == LOUD_SECOND), "fltp", "mono")
                samples.sample_rate = SOUND_RATE_HZ
                samples.time_base = Fraction(1, SOUND_RATE_HZ)
                samples.pts = (start_s + second) * SOUND_RATE_HZ
                container.mux(audio.encode(samples))
        for stream in container.streams:
            container.mux(stream.encode())
    return path


def filmed(run, *videos):
    """Write the run with these as its first episodes' videos, and return its folder."""
    episodes = list(run.show.episodes)
    for index, video in enumerate(videos):
        footage = episodes[index].footage
        footage = replace(footage, source=replace(footage.source, width=960, height=480))
        episodes[index] = replace(episodes[index], video=video, footage=footage)
    write_run(replace(run, show=replace(run.show, episodes=tuple(episodes))))
    return run.folder
