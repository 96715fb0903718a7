"""Generated videos. Each frame carries the time at which a player shows it, as a row of black and white bars."""

from fractions import Fraction
from functools import cache
from importlib.resources import files

import av
import numpy as np
from PIL import Image

WIDTH, HEIGHT, BITS, BAR_HEIGHT = 320, 192, 16, 16
RATE = 25


def stamped(picture, time_s):
    picture = np.array(picture)
    bits = round(time_s * 100) >> np.arange(BITS) & 1
    picture[:BAR_HEIGHT] = np.repeat(255 * bits, picture.shape[1] // BITS)[:, None]
    return picture


def stamp_of(pixels):
    height, width = pixels.shape[:2]
    bars = pixels[height * BAR_HEIGHT // HEIGHT // 2, (2 * np.arange(BITS) + 1) * width // (2 * BITS), 1]
    return (bars > 127) @ (1 << np.arange(BITS)) / 100


@cache
def backdrop(seed, size=(WIDTH, HEIGHT)):
    cells = np.random.default_rng(seed).integers(30, 225, (3, 5, 3), np.uint8)
    return Image.fromarray(cells).resize(size, Image.Resampling.BICUBIC)


@cache
def grainy(seed, size=(WIDTH, HEIGHT)):
    """A backdrop with fine detail, as real pictures have."""
    grain = np.random.default_rng(seed).integers(-30, 30, (size[1] // 4, size[0] // 4, 1)).repeat(4, 0).repeat(4, 1)
    return Image.fromarray((np.array(backdrop(seed, size)) + grain).clip(0, 255).astype(np.uint8))


@cache
def head(who, side):
    """A square public-domain portrait whose face is in the middle, and about half as wide."""
    if who == "grace":
        from matplotlib.cbook import get_sample_data

        with get_sample_data("grace_hopper.jpg") as file:
            return Image.open(file).crop((95, 50, 435, 390)).resize((side, side))
    return Image.open(files("facenamer.cli") / "eileen_collins.jpg").crop((135, 27, 315, 207)).resize((side, side))


def scene(seed, *people, size=(WIDTH, HEIGHT), side=100):
    """A backdrop with each (who, x, y) centred there. Later people hide earlier ones."""
    picture = backdrop(seed, size).copy()
    for who, x, y in people:
        picture.paste(head(who, side), (round(x - side / 2), round(y - side / 2)))
    return picture


def conversation(time_s):
    """Shots of two seconds: Grace walks right, then Eileen stands still, and so on."""
    return scene(int(time_s // 2) % 2, person_at(time_s))


def person_at(time_s):
    return ("eileen", 220, 100) if time_s // 2 % 2 else ("grace", 80 + 30 * (time_s % 2), 110)


def write_video(
    path,
    draw=lambda time_s: backdrop(0),
    seconds=4,
    *,
    times_s=None,
    codec="libx264",
    start_s=0,
    rotation=0,
    pixel_aspect=1,
    pix_fmt="yuv420p",
    options=None,
    muxing=None,
    tags=None,
    rate=RATE,
):
    """`draw(time_s)` gives the picture as it should be displayed. Gives the path."""
    defaults = {
        "libx264": {"preset": "veryfast", "crf": "20", "bf": "3", "g": "25"},
        "libx265": {"preset": "ultrafast", "x265-params": "keyint=25:open-gop=1:log-level=none:pools=none"},
        "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "g": "25"},
    }
    with av.open(str(path), "w", container_options=muxing or {}) as container:
        stream = container.add_stream(codec, rate, options=defaults.get(codec, {"b": "2M"}) | (options or {}))
        width, height = np.array(draw(0)).shape[1::-1]
        width, height = (height, width) if rotation % 180 else (width, height)
        encoder = stream.codec_context
        encoder.width, encoder.height = round(width / pixel_aspect), height
        encoder.pix_fmt = pix_fmt
        encoder.sample_aspect_ratio = Fraction(pixel_aspect)
        encoder.thread_count = 1
        container.metadata.update(tags or {})
        if rotation:
            stream.set_display_rotation(rotation)
        for time_s in np.arange(round(seconds * rate)) / rate if times_s is None else times_s:
            stored = np.ascontiguousarray(np.rot90(stamped(draw(time_s), time_s), -rotation // 90))
            frame = av.VideoFrame.from_ndarray(stored, "rgb24").reformat(encoder.width, height, pix_fmt, threads=1)
            frame.pts, frame.time_base = round((start_s + time_s) * rate), Fraction(1, rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
