"""A command with an empty cache and embedder=facenet, in this checkout and in that of an earlier release.

usage: python benchmarks/release.py CHECKOUT WEIGHTS [--show FOLDER ...] [--command name|extract] [--rounds N]
                                    [key=value ...]

WEIGHTS is a file of FaceNet's. The keys go to this checkout only. Ratios are taken within a round.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
from processes import run_python

from facenamer.faces.embedders import FACENET_FILES

ROOT = Path(__file__).resolve().parents[1]
SHOWS = [ROOT.parent / "shared/data" / name for name in ("film/tears_of_steel", "reel/house")]
COMMAND = "import sys; sys.path.insert(0, sys.argv.pop(1)); from facenamer.cli.main import main; main()"


def seconds(checkout: Path, command: str, show: Path, *keys: str) -> tuple[float, float]:
    """On the clock, and of CPU time."""
    with tempfile.TemporaryDirectory() as scratch:
        before = os.times()
        folders = f"cache={scratch}/cache", f"output={scratch}/run"
        _, clock_s, _ = run_python("-c", COMMAND, checkout, command, show, "embedder=facenet", *folders, *keys)
        after = os.times()
    return clock_s, after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("keys", nargs="*")
    parser.add_argument("--show", type=Path, action="append", help="instead of the film and the reel")
    parser.add_argument("--command", default="name", choices=["name", "extract"])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_intermixed_args()
    print("| Show | Seconds, earlier | Now | x as fast | CPU seconds, earlier | Now | x as fast |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(args.weights, Path(folder, FACENET_FILES["vggface2"]))  # the only name that 0.1 reads
        for show in args.show or SHOWS:
            job = args.command, show, f"weights={folder}"
            rounds = [(seconds(args.checkout, *job), seconds(ROOT, *job, *args.keys)) for _ in range(args.rounds)]
            cells = [show.name]
            for earlier_s, now_s in np.transpose(rounds):  # on the clock, then of CPU time
                cells += [
                    f"{np.median(earlier_s):.1f}",
                    f"{np.median(now_s):.1f}",
                    f"{np.median(earlier_s / now_s):.2f}",
                ]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
