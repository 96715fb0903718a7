"""The whole `facenamer name` command with an empty cache, beside the baselines in ../shared, and the presets.

usage: python benchmarks/extraction.py [baselines] [presets] [--device cuda] [--video FILE] [--shared DIR]

`baselines` runs baseline.py, baseline_yunet.py, and facenamer with dlib and with FaceNet's network, whose weights are
generated, since they cost the same. `presets` runs each preset with each detector, and scores it on the film's truth.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from facenamer.faces.weights import FACENET_FILE

FILM = "data/film/tears_of_steel/tears_of_steel.mp4"
TRUTH = "data/film/truth/tears_of_steel.sightings.csv"
# The command itself, with the one line of its debug log that says where the time went.
COMMAND = """
import logging
log = logging.getLogger("facenamer.extraction.workers")
log.setLevel("DEBUG"), log.addHandler(logging.StreamHandler())
from facenamer.cli.main import main
main()
"""
GENERATE_FACENET = (
    "import sys, torch, facenet_pytorch as f; torch.save(f.InceptionResnetV1().state_dict(), sys.argv[1])"
)


def run_python(*arguments: object) -> tuple[str, float, float]:
    """What one Python process said, its seconds, and its peak memory in GB."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    said = process.stdout.read()
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{arguments} failed:\n{said}")
    return said, time.perf_counter() - started, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def figures_in(said: str) -> dict[str, float]:
    return json.loads(re.findall(r"\{.*\}", said)[-1])


def run_facenamer(args: argparse.Namespace, *keys: str) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        folders = f"cache={scratch}/cache", f"output={scratch}/run"
        said, seconds, peak_gb = run_python(
            "-c",
            COMMAND,
            "name",
            args.video or args.shared / FILM,
            "transcripts=ignore",
            f"device={args.device}",
            *folders,
            *keys,
        )
        scored = "{}" if args.video else run_python(args.shared / "score.py", f"{scratch}/run", args.shared / TRUTH)[0]
    timed = figures_in("\n".join(line for line in said.splitlines() if "Seconds by stage" in line))
    # Stages are summed over workers that run side by side, so they share out the extraction's wall time.
    wall_s = timed.pop("wall")
    shares = {stage: spent / sum(timed.values()) * wall_s / seconds for stage, spent in timed.items()}
    return {
        "seconds": seconds,
        "peak_gb": peak_gb,
        "shares": shares | {"the rest": 1 - wall_s / seconds},
        **figures_in(scored),
    }


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def baselines(args: argparse.Namespace) -> None:
    video = args.video or args.shared / FILM
    stock = figures_in(run_python(args.shared / "baseline.py", video, "--device", args.device)[0])
    peer = figures_in(run_python(args.shared / "baseline_yunet.py", video)[0])
    video_s = peer["seconds"] * peer["times_real_time"]

    def print_speed(title: str, seconds: float, peak: str = "") -> None:
        ratios = (f"{other / seconds:.2f}" for other in (video_s, stock["seconds"], peer["seconds"]))
        print_row(title, f"{seconds:.1f}", *ratios, peak)

    print_header("Job", "Seconds", "x real time", "x baseline.py", "x baseline_yunet.py", "Peak GB")
    print_speed("baseline.py", stock["seconds"])
    print_speed("baseline_yunet.py, detection alone on the CPU", peer["seconds"])
    runs = {}
    with tempfile.TemporaryDirectory() as weights:
        run_python("-c", GENERATE_FACENET, Path(weights, FACENET_FILE))
        for embedder in ("dlib", "facenet"):
            run = runs[embedder] = run_facenamer(args, f"embedder={embedder}", f"weights={weights}")
            print_speed(f"facenamer name, embedder={embedder}", run["seconds"], f"{run['peak_gb']:.2f}")

    stages = list(runs["dlib"]["shares"])
    print_header("Share of the time", *stages)
    for embedder, run in runs.items():
        print_row(embedder, *(f"{run['shares'][stage]:.0%}" for stage in stages))


def presets(args: argparse.Namespace) -> None:
    scores = ("faces_found", "non_faces_kept", "group_nmi", "tracks")
    print_header("detector", "preset", "Seconds", "x the first row", "Peak GB", *scores)
    first_s = None
    for detector in ("mtcnn", "yunet"):
        for preset in ("balanced", "fast", "thorough"):
            keys = f"detector={detector}", f"preset={preset}", f"weights={args.shared / 'data/models'}"
            run = run_facenamer(args, "embedder=dlib", *keys)
            first_s = first_s or run["seconds"]
            speed = f"{run['seconds']:.1f}", f"{first_s / run['seconds']:.2f}", f"{run['peak_gb']:.2f}"
            print_row(detector, preset, *speed, *(run.get(score, "") for score in scores))


def main() -> None:
    tables = {"baselines": baselines, "presets": presets}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", default=list(tables), help="baselines, presets, or by default both")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--video", type=Path, help="instead of the film; it is not scored")
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    args = parser.parse_args()
    if not (args.shared / "baseline.py").exists():
        parser.error(f"{args.shared} does not hold the baselines; pass --shared DIR")
    if unknown := set(args.tables) - set(tables):
        parser.error(f"no table is called {unknown.pop()}")
    gpu = args.device == "cuda" and run_python("-c", "import torch; print(torch.cuda.get_device_name())")[0].strip()
    print(f"{(args.video or Path(FILM)).name}; {platform.platform()}, {os.cpu_count()} cores, {gpu or args.device}")
    for name in args.tables:
        tables[name](args)


if __name__ == "__main__":
    main()
