"""The whole `facenamer name` command with an empty cache, beside the baselines in ../shared, and the presets.

usage: python benchmarks/extraction.py [TABLE ...] [--device cuda] [--rounds N] [--video FILE]

`baselines` runs baseline.py, baseline_yunet.py, and facenamer with dlib and with FaceNet's network, whose weights are
generated, since they cost the same. `presets` runs each preset with each detector, and scores it on the film's truth.
`reuse` times dlib where FaceNet has left its tracks in the cache, beside dlib with an empty cache.
`season` names copies of the film as one show, with one worker and with the default number.
"""

import argparse
import json
import os
import platform
import re
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from processes import run_python

from facenamer.faces.embedders import FACENET_FILES
from facenamer.video import probe

STOCK, PEER, EMBEDDERS = "baseline.py", "baseline_yunet.py", ("dlib", "facenet")
FILM = "data/film/tears_of_steel/tears_of_steel.mp4"
TRUTH = "data/film/truth/tears_of_steel.sightings.csv"
EPISODES = 8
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


def figures_in(said: str) -> dict[str, float]:
    return json.loads(re.findall(r"\{.*\}", said)[-1])


def run_facenamer(args: argparse.Namespace, *keys: str, cache: str | None = None) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        folders = f"cache={cache or scratch}/cache", f"output={scratch}/run"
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
    jobs: dict[str, list[dict]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as weights:
        run_python("-c", GENERATE_FACENET, Path(weights, FACENET_FILES["vggface2"]))
        for _ in range(args.rounds):
            jobs[STOCK].append(figures_in(run_python(args.shared / STOCK, video, "--device", args.device)[0]))
            jobs[PEER].append(figures_in(run_python(args.shared / PEER, video)[0]))
            for embedder in EMBEDDERS:
                jobs[embedder].append(run_facenamer(args, f"embedder={embedder}", f"weights={weights}"))
    seconds = {job: np.array([run["seconds"] for run in runs]) for job, runs in jobs.items()}
    video_s = jobs[PEER][0]["seconds"] * jobs[PEER][0]["times_real_time"]

    print_header("Job", "Seconds", "x real time", f"x {STOCK}", f"x {PEER}", "Peak GB")
    for job, taken in seconds.items():
        # A machine's speed drifts, so ratios are taken within a round.
        ratios = [seconds[other] / taken for other in (STOCK, PEER)]
        spreads = [f"{np.median(r):.2f}" + f" ({r.min():.2f} to {r.max():.2f})" * (job in EMBEDDERS) for r in ratios]
        title = f"facenamer name, embedder={job}" if job in EMBEDDERS else job
        peak = f"{max(run['peak_gb'] for run in jobs[job]):.2f}" if job in EMBEDDERS else ""
        print_row(title, f"{np.median(taken):.1f}", f"{video_s / np.median(taken):.1f}", *spreads, peak)

    runs = {embedder: jobs[embedder][-1] for embedder in EMBEDDERS}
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


def reuse(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run_python("-c", GENERATE_FACENET, Path(folder, FACENET_FILES["vggface2"]))
        run_facenamer(args, "embedder=facenet", f"weights={folder}", cache=folder)
        reused_s = run_facenamer(args, "embedder=dlib", cache=folder)["seconds"]
    print_header("Job", "x the time with an empty cache")
    print_row("embedder=dlib, tracks cached", f"{reused_s / run_facenamer(args, 'embedder=dlib')['seconds']:.2f}")


def season(args: argparse.Namespace) -> None:
    video = args.video or args.shared / FILM
    print_header(f"{EPISODES} episodes", "Seconds", "x real time")
    with tempfile.TemporaryDirectory() as folder:
        run_python("-c", GENERATE_FACENET, Path(folder, FACENET_FILES["vggface2"]))
        (show := Path(folder, "show")).mkdir()
        for number in range(EPISODES):
            # With bytes of its own at the end, or the cache would know it.
            (show / f"e{number + 1:02}{video.suffix}").write_bytes(video.read_bytes() + bytes(number))
            shutil.copy(video.with_suffix(".srt"), show / f"e{number + 1:02}.srt")
        for workers in ("1", "null"):
            keys = "embedder=facenet", f"weights={folder}", f"device={args.device}", f"workers={workers}"
            folders = f"cache={folder}/cache-{workers}", f"output={folder}/run-{workers}"
            seconds = run_python("-m", "facenamer", "name", show, *keys, *folders)[1]
            print_row(f"workers={workers}", f"{seconds:.1f}", f"{EPISODES * probe(video).duration_s / seconds:.0f}")


def main() -> None:
    tables = {"baselines": baselines, "presets": presets, "reuse": reuse, "season": season}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", default=["baselines", "presets", "reuse"], help=", ".join(tables))
    parser.add_argument("--rounds", type=int, default=3, help="of the baselines table, which gives their median")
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
