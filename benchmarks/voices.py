"""What voices give and cost on the reel: its speakers with and without them, and their share of the job's time.

usage: python benchmarks/voices.py [KEY=VALUE ...]

The keys go to `facenamer name`; embedder=dlib is the default. Each job starts with an empty cache.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from processes import run_python

SHARED = Path(__file__).resolve().parents[2] / "shared"
REEL = SHARED / "data/reel"
ROUNDS = 3


def name_reel(voice_model: str, keys: list[str]) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [f"cache={scratch}/cache", f"output={scratch}/run"]
        job = ["name", str(REEL / "house"), f"voice_model={voice_model}", *folders, *keys]
        _, seconds, peak_gb = run_python("-m", "facenamer", *job)
        score = [sys.executable, SHARED / "score.py", f"{scratch}/run", REEL / "truth/house.speakers.csv"]
        figures = subprocess.check_output(score, text=True).strip()
    print(f"voice_model={voice_model}: {seconds:.1f} s, {peak_gb:.2f} GB, {figures}")
    return seconds


if __name__ == "__main__":
    keys = sys.argv[1:] or ["embedder=dlib"]
    ratios = [name_reel("resemblyzer", keys) / name_reel("none", keys) for _ in range(ROUNDS)]
    print(f"with voices: {statistics.median(ratios):.2f} times as long ({min(ratios):.2f} to {max(ratios):.2f})")
