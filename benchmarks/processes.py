"""Timing one Python process, for the benchmarks that run whole commands."""

import os
import subprocess
import sys
import time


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
