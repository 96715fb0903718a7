"""Checks that a decoder, detector or embedder keeps to its protocol.

Each takes a name, a config or an object, as the Python API does, and raises AssertionError with what is wrong.
"""

import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from importlib.resources import files
from pathlib import Path
from typing import Any

import av
import numpy as np
import torch
from PIL import Image

from facenamer.extraction.recipe import Recipe
from facenamer.faces.detections import Detections, overlap
from facenamer.settings.extraction import ExtractionSettings
from facenamer.video import probe
from facenamer.video.decoding import Frame, Sampling

FACE_BOX = (85.0, 50.0, 180.0, 170.0)  # in `_portrait`
RATE = 10
CLIP_FRAMES = 40
GREY_STEP = 6


@torch.inference_mode()
def check_embedder(embedder: Any, device: str = "cpu") -> None:
    _, network = _load("embedder", embedder, device)
    landmarks = np.array(network.landmarks)
    assert landmarks.shape == (5, 2), f"landmarks must be five (x, y), not {landmarks.shape}"
    assert landmarks.min() >= 0 and landmarks.max() < network.size, "landmarks must be pixels of the chip"
    assert (landmarks[[0, 3], 0] < landmarks[[1, 4], 0]).all(), "of two eyes or mouth corners, the left comes first"
    face = torch.from_numpy(np.array(_portrait().resize((network.size,) * 2))[..., :3]).permute(2, 0, 1).float()
    chips = torch.stack([face, face.flip(1), torch.zeros_like(face)]).to(device)
    together = network.embed(chips.clone())
    assert together.ndim == 2 and len(together) == 3, f"three chips must give [3, dim], not {list(together.shape)}"
    assert together.dtype == torch.float32 and together.isfinite().all(), "embeddings must be finite float32"
    apart = (together[0] - together[1]).norm()
    assert apart > 0, "different chips must get different embeddings"
    for alone in _in_two_threads(lambda: network.embed(chips[:1].clone())):
        assert (alone[0] - together[0]).norm() < 0.1 * apart, "an embedding must not depend on the rest of its batch"


@torch.inference_mode()
def check_detector(detector: Any, device: str = "cpu") -> None:
    detector, network = _load("detector", detector, device)
    assert 0 <= detector.kept_score <= detector.sure_score <= 1, "0 <= kept_score <= sure_score <= 1 must hold"
    face = torch.from_numpy(np.array(_portrait()))
    pictures = torch.stack([face, torch.full_like(face, 128), face]).to(device)
    frames = torch.tensor([1, 2], device=device)
    truth = torch.tensor(FACE_BOX, device=device)
    _check_shapes(network.search(pictures, frames[:1], 40), 0, "a search of a blank picture")
    for found in _in_two_threads(lambda: network.search(pictures, frames, 40)):
        _check_shapes(found, 1, "a search of a blank picture and a portrait")
        assert found.frame.tolist() == [2], "`frame` must be a row of the pictures, not of `frames`"
        assert overlap(found.box[0], truth) > 0.5, "a box must be (x0, y0, x1, y1) around the face, in pixels"
        x, y = found.landmarks[0].T
        is_inside = (found.landmarks[0] > truth[:2]).all() and (found.landmarks[0] < truth[2:]).all()
        is_ordered = x[0] < x[1] and x[3] < x[4] and y[:2].max() < y[2] < y[3:].min()
        assert is_inside and is_ordered, "landmarks must be the eyes, nose and mouth corners, left first, in pixels"

    refined = network.refine(pictures, frames, (truth + 8).repeat(2, 1))
    _check_shapes(refined, 2, "refining two boxes, of which one holds no face,")
    assert refined.frame.tolist() == [1, 2], "`refine` must answer row for row"
    assert refined.score[0] <= detector.kept_score, "a blank picture must not score more than kept_score"
    assert refined.score[1] >= detector.sure_score, "a clear face must reach sure_score"
    assert overlap(refined.box[1], truth) > 0.5, "`refine` must find the face near a box"


def check_decoder(decoder: Any) -> None:
    decoder = ExtractionSettings(decoder=decoder).part("decoder").build()
    with tempfile.TemporaryDirectory() as folder:
        info = probe(_write_clip(Path(folder, "clip.mp4")))
        decoder.check(info)
        segments = list(decoder.segments(info, Sampling(size=(64, 32), per_second=4, segment_s=1)))
        assert segments, "a video must have a segment"
        with ThreadPoolExecutor(2 if decoder.side_by_side else 1) as pool:
            frames, again = (sum(pool.map(lambda each: list(each.frames(1)), segments), list[Frame]()) for _ in "12")
    times_s = [frame.time_s for frame in frames]
    ends_s = [segment.end_s for segment in segments]
    assert np.allclose([segment.start_s for segment in segments], [0, *ends_s[:-1]]), "segments must meet, from 0 on"
    assert np.isclose(ends_s[-1], CLIP_FRAMES / RATE) and segments[-1].missing_s < 0.1, "segments must cover the video"
    assert times_s == [frame.time_s for frame in again], "a segment must give the same frames when it is read again"
    assert len(frames) >= 0.9 * 4 * CLIP_FRAMES / RATE, "there must be about `per_second` frames a second, or more"
    assert np.diff(times_s).min() > 0, "times must rise"
    assert np.allclose([frame.until_s for frame in frames], [*times_s[1:], ends_s[-1]]), "until_s must be the next time"
    for time_s, _, pixels in frames:
        assert isinstance(pixels, np.ndarray), "pixels must be a NumPy array when the device is the CPU"
        assert pixels.shape == (32, 64, 4) and pixels.dtype == np.uint8, "pixels must be uint8 [height, width, 4]"
        assert pixels[4, 24, 0] > 200 > pixels[4, 24, 2], "pixels must be upright, and red first"
        shown = round(pixels[24:, :, 1].mean() / GREY_STEP)
        assert shown == round(time_s * RATE), f"the picture at {time_s} s must be the one that a player shows then"


def _load(kind: str, choice: Any, device: str) -> tuple[Any, Any]:
    """The part, and its network."""
    settings = ExtractionSettings(embedder="dlib").changed(**{kind: choice})
    before = Recipe.of(settings).key()
    part = settings.part(kind).build()
    network = part.load(torch.device(device))
    assert Recipe.of(settings).key() == before, "`load` must leave the part unchanged, since it is the cache's key"
    return part, network


def _in_two_threads(call: Callable[[], Any]) -> list[Any]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(torch.inference_mode()(lambda _: call()), range(2)))


def _check_shapes(found: Detections, faces: int, what: str) -> None:
    shapes = [tuple(column.shape) for column in found]
    assert shapes == [(faces,), (faces, 4), (faces,), (faces, 5, 2)], f"{what} must give {faces} faces, not {shapes}"
    assert [column.dtype for column in found] == [torch.long, *[torch.float32] * 3], "use int64 frames, else float32"


def _portrait() -> Image.Image:
    with (files("matplotlib") / "mpl-data/sample_data/grace_hopper.jpg").open("rb") as file:
        return Image.open(file).reduce(2).convert("RGBA")


def _write_clip(path: Path) -> Path:
    """Red above, and below a grey that counts the frames. Its rate varies, and its timestamps start late."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", RATE, {"g": "8", "bf": "2", "crf": "10"})
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.width = 96
        stream.codec_context.height = 64
        for number in (number for number in range(CLIP_FRAMES) if number not in (11, 13, 15)):
            pixels = np.full((64, 96, 3), GREY_STEP * number, np.uint8)
            pixels[:16] = (255, 0, 0)
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = 7 * RATE + number
            frame.time_base = Fraction(1, RATE)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path
