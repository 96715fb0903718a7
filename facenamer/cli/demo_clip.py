"""A short made-up conversation between two public-domain portraits."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import pysubs2
from PIL import Image, ImageFilter, ImageOps

from facenamer.support.files import atomic, write_text


class Portrait(NamedTuple):
    package: str
    file: str
    mouth: tuple[float, float]  # (x, y), in the portrait's pixels
    face_size: float


PORTRAITS = {
    "Grace": Portrait("matplotlib", "mpl-data/sample_data/grace_hopper.jpg", (268, 272), 200),  # US Navy
    "Eileen": Portrait("facenamer.cli", "eileen_collins.jpg", (224, 146), 105),  # NASA
}
# The two speak in turn, the first portrait first.
LINES = (
    "Good morning, Eileen.",
    "Good morning, Grace. Is it running?",
    "Eileen, it has run all night.",
    "And what did it find, Grace?",
    "Two faces and not one label.",
    "Then how can it tell who we are?",
    "It reads what we call each other, Eileen.",
    "Grace, that is all it needs?",
    "That, and who answers next.",
    "Well done, Grace.",
    "Thank you, Eileen.",
    "Now for a whole season.",
)
SIZE = (640, 360)
FRAME_RATE = 24
SHOT_S = 3
LINE_STARTS_S = 0.5  # within its shot
LINE_ENDS_S = 2.6
FACE_SIZES = (150, 125, 170)  # in the picture, from shot to shot
SYLLABLES_A_SECOND = 3.3


def compose_demo(folder: Path) -> Path:
    """Write the video, its subtitles and its cast list into `folder`, and return the folder."""
    with atomic(folder / "conversation.mp4") as scratch, av.open(str(scratch), "w") as container:
        stream = container.add_stream("libx264", FRAME_RATE, {"preset": "veryfast", "crf": "20"})
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.width, stream.codec_context.height = SIZE
        for pixels in _frames():
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode(None))
    subtitles = pysubs2.SSAFile()
    for shot, line in enumerate(LINES):
        start_ms, end_ms = (pysubs2.make_time(s=shot * SHOT_S + at_s) for at_s in (LINE_STARTS_S, LINE_ENDS_S))
        subtitles.append(pysubs2.SSAEvent(start_ms, end_ms, line))
    write_text(folder / "conversation.srt", subtitles.to_string("srt"))
    write_text(folder / "cast.txt", "".join(f"{name}\n" for name in PORTRAITS))
    return folder


def _frames() -> Iterator[np.ndarray]:
    for shot in range(len(LINES)):
        portrait = list(PORTRAITS.values())[shot % 2]
        face_size = FACE_SIZES[shot // 2 % len(FACE_SIZES)]
        mouth = (240 + 160 * (shot % 2), 200)
        still = _framed(portrait, face_size, mouth)
        for time_s in np.arange(SHOT_S * FRAME_RATE) / FRAME_RATE:
            is_speaking = LINE_STARTS_S < time_s < LINE_ENDS_S
            opening = np.sin(np.pi * SYLLABLES_A_SECOND * (time_s - LINE_STARTS_S)) ** 2 * is_speaking
            yield _with_open_mouth(still, mouth, face_size, opening)


def _framed(portrait: Portrait, face_size: int, mouth: tuple[int, int]) -> np.ndarray:
    """[height, width, 3]: the portrait with its mouth at `mouth`, before a blur of itself."""
    with (files(portrait.package) / portrait.file).open("rb") as file:
        image = Image.open(file).convert("RGB")
    scale = face_size / portrait.face_size
    picture = ImageOps.fit(image.filter(ImageFilter.GaussianBlur(60)), SIZE)
    corner = round(mouth[0] - portrait.mouth[0] * scale), round(mouth[1] - portrait.mouth[1] * scale)
    picture.paste(ImageOps.scale(image, scale), corner)
    return np.asarray(picture)


def _with_open_mouth(still: np.ndarray, mouth: tuple[int, int], face_size: int, opening: float) -> np.ndarray:
    """Drop the jaw by `opening` (0 to 1), and darken the gap between the lips."""
    below, beside = np.ogrid[: face_size // 2, -face_size // 4 : face_size // 4]
    drop = 0.07 * face_size * opening * np.exp(-((beside / (0.15 * face_size)) ** 4)) * (1 - below / below.size)
    rows = mouth[1] + below
    columns = mouth[0] + beside
    frame = still.copy()
    is_gap = below < drop - 0.5
    frame[rows, columns] = np.where(is_gap[..., None], (45, 15, 20), still[rows - drop.astype(int), columns])
    return frame
