"""A video whose brightness tells the second, given to a run of imported tracks."""

from dataclasses import replace

import av
import numpy as np

from facenamer.pipeline import write_run

RATE, SECONDS, GREY_A_SECOND = 8, 12, 20


def seconds_shown(grey):
    return round(grey / GREY_A_SECOND)


def filmed(run, path, start_s=0, codec="libx264"):
    """Write the run with `path` as its first episode's video, and return its folder."""
    episode, *others = run.show.episodes
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate=RATE, width=160, height=80, options={"bf": "0"})
        for index in range(RATE * SECONDS):
            frame = av.VideoFrame.from_ndarray(np.full((80, 160, 3), index // RATE * GREY_A_SECOND, np.uint8))
            frame.pts = index + start_s * RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    footage = replace(episode.footage, source=replace(episode.footage.source, width=960, height=480))
    write_run(replace(run, show=replace(run.show, episodes=(replace(episode, video=path, footage=footage), *others))))
    return run.folder
