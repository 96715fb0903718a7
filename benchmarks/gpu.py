"""Checks and times everything on a GPU or, without one, counts the work that extraction would hand to it.

usage: python benchmarks/gpu.py [--simulate] [--video FILE ...] [key=value ...]

Each video is extracted on the CPU, and on CUDA with and without hardware decoding, and the tracks are compared. On a
real GPU the CUDA tests and the timed benchmarks follow. With --simulate the device is that of simulated_gpu.py, which
counts operations and waits. The exit status is 1 if a check fails.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import torch
from simulated_gpu import simulated_gpu

from facenamer.cli.arguments import settings_from, split_arguments
from facenamer.extraction import extract, pin_embedder
from facenamer.faces.detections import overlap
from facenamer.footage import Footage
from facenamer.settings import Settings

ROOT = Path(__file__).parents[1]
VIDEOS = [
    ROOT.parent / "shared/data" / name for name in ("film/tears_of_steel/tears_of_steel.mp4", "reel/house/house.mp4")
]
MOST_OPERATIONS, MOST_WAITS = 150, 2  # for each second of video
LEAST_SHARED = 0.99  # of the faces
ON_A_REAL_GPU = [
    ["-m", "pytest", "-k", "cuda or gpu"],
    ["benchmarks/extraction.py", "baselines", "season", "--rounds", "1", "--device", "cuda"],
    ["benchmarks/em.py", "--device", "cuda"],
    ["benchmarks/mil.py", "--device", "cuda"],
    ["benchmarks/speech.py", "--device", "cuda"],
]
TUNING = ["benchmarks/adaptation.py", "--shows", "film", "--seeds", "1", "embedder=facenet", "adapt_layers=all"]


def shared_faces(footage: Footage, other: Footage) -> float:
    """The lesser share of either's faces that the other has too, at the same time and place."""
    ours, theirs = footage.faces, other.faces
    first, second = np.nonzero(np.abs(ours.time_s[:, None] - theirs.time_s) < 0.01)
    corners = (
        np.concatenate([box[:, :2], box[:, :2] + box[:, 2:]], 1) for box in (ours.box[first], theirs.box[second])
    )
    same = overlap(*corners) > 0.5
    return min(len(set(first[same])) / max(len(ours), 1), len(set(second[same])) / max(len(theirs), 1))


def compare(video: Path, settings: Settings, simulate: bool) -> bool:
    """Prints a row for each way of decoding, and gives whether all is well."""
    on_cpu = extract(video, settings.changed(device="cpu"))
    video_s = on_cpu.source.duration_s
    is_well = True
    for hardware in (False, True):
        with tempfile.TemporaryDirectory() as cache, simulated_gpu() if simulate else nullcontext() as counts:
            started = time.perf_counter()
            footage = extract(video, settings.changed(device="cuda", hardware_decoding=hardware, cache=cache))
            costs = [video_s / (time.perf_counter() - started)]
        shared = shared_faces(footage, on_cpu)
        is_well &= shared >= LEAST_SHARED
        if simulate:
            costs = [counts.operations.total() / video_s, counts.waits.total() / video_s]
            is_well &= costs[0] <= MOST_OPERATIONS and costs[1] <= MOST_WAITS
        tracks = f"{len(footage.tracks)} ({len(on_cpu.tracks)})"
        cells = [video.stem, "GPU" if hardware else "CPU", tracks, f"{shared:.3f}", *(f"{cost:.1f}" for cost in costs)]
        print("|", " | ".join(cells), "|", flush=True)
    return is_well


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("keys", nargs="*", help="settings, such as weights=FOLDER")
    parser.add_argument("--simulate", action="store_true")
    parser.add_argument("--video", type=Path, action="append", help="instead of the film and the reel")
    args = parser.parse_args()
    if not args.simulate and not torch.cuda.is_available():
        parser.error("torch finds no GPU; --simulate needs none")
    costs = (
        ["Operations a second", "Waits a second"] if args.simulate else [f"x real time, {torch.cuda.get_device_name()}"]
    )
    titles = ["Video", "Decoded on", "Tracks (the CPU's)", "Faces shared with the CPU's", *costs]
    print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")
    with tempfile.TemporaryDirectory() as cache:
        settings = pin_embedder([], settings_from({"cache": cache, **split_arguments(args.keys)[1]}))
        failed = [video.name for video in args.video or VIDEOS if not compare(video, settings, args.simulate)]
    for command in [] if args.simulate else [*ON_A_REAL_GPU, [*TUNING, *args.keys]]:
        if subprocess.run([sys.executable, *command], cwd=ROOT, check=False).returncode:
            failed.append(" ".join(command))
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
