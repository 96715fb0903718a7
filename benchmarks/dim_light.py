"""How many faces the detector finds in darkened footage, for dark-skinned people and for the others.

usage: python benchmarks/dim_light.py [key=value ...]

The faces are those that YuNet finds in the reel's key frames as they are. dark_skinned_faces.csv marks those of
dark-skinned people, and is model-labelled. A darkened frame is compressed again, as dim footage would have been.
"""

import io
import sys
from pathlib import Path

import av
import numpy as np
import torch
from PIL import Image

from facenamer.cli.arguments import settings_from, split_arguments
from facenamer.faces.detections import Detections, overlap
from facenamer.faces.detectors import YuNet

DATA = Path(__file__).parents[2] / "shared/data"
CPU = torch.device("cpu")
MIN_FACE_PX = 29  # the default, for the reel
WINDOW = 0.14  # of the picture's width, on each side
LIGHTS = {"As shot": (1, False), "Half": (0.5, False), "A quarter": (0.25, False), "A quarter, windows": (0.25, True)}


def key_frames() -> np.ndarray:
    with av.open(DATA / "reel/house/house.mp4") as container:
        stream = container.streams.video[0]
        stream.codec_context.skip_frame = "NONKEY"
        return np.stack([frame.to_ndarray(format="rgba") for frame in container.decode(stream)])


def darkened(picture: np.ndarray, gain: float, has_windows: bool) -> np.ndarray:
    if gain == 1:
        return picture
    pixels = np.round(picture[..., :3] * np.float32(gain)).astype(np.uint8)
    if has_windows:
        width = round(WINDOW * pixels.shape[1])
        pixels[:, :width] = pixels[:, -width:] = 230
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=85)
    return np.array(Image.open(file).convert("RGBA"))


def true_faces(pictures: torch.Tensor) -> tuple[Detections, torch.Tensor]:
    """The faces, and which are of dark-skinned people."""
    faces = YuNet(DATA / "models").load(CPU).search(pictures, torch.arange(len(pictures)), MIN_FACE_PX)
    faces = faces.take((faces.score > 0.8) & (faces.box[:, 3] - faces.box[:, 1] > 35))
    marks = torch.from_numpy(np.loadtxt(Path(__file__).with_name("dark_skinned_faces.csv"), delimiter=",", skiprows=1))
    holds = ((faces.box[:, None, :2] < marks[:, 1:]) & (marks[:, 1:] < faces.box[:, None, 2:])).all(2)
    return faces, (holds & (faces.frame[:, None] == marks[:, 0])).any(1)


@torch.inference_mode()
def main() -> None:
    detector = settings_from(split_arguments(sys.argv[1:])[1]).part("detector").build()
    network = detector.load(CPU)
    originals = key_frames()
    faces, is_dark = true_faces(torch.from_numpy(originals))
    print(f"{is_dark.sum()} faces of dark-skinned people, and {(~is_dark).sum()} of others\n")
    print("| Light | Found: dark-skinned | Others | With `sure_score`: dark-skinned | Others |")
    print("|---" * 5 + "|")
    for light, (gain, has_windows) in LIGHTS.items():
        pictures = torch.from_numpy(np.stack([darkened(picture, gain, has_windows) for picture in originals]))
        found = network.search(pictures, faces.frame.unique(), MIN_FACE_PX)
        is_sure = network.refine(pictures, found.frame, found.box).score >= detector.sure_score
        matches = (overlap(faces.box[:, None], found.box) > 0.3) & (faces.frame[:, None] == found.frame)
        hits = (matches.any(1), (matches & is_sure).any(1))
        shares = (f"{hit[group].float().mean():.2f}" for hit in hits for group in (is_dark, ~is_dark))
        print("|", " | ".join([light, *shares]), "|", flush=True)


if __name__ == "__main__":
    main()
