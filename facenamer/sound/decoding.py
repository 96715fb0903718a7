"""Decoding a video's dialogue into a file, in a process of its own.

Sound comes in so many small packets that a thread would spend its time waiting for Python's lock.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import BinaryIO

import numpy as np

from facenamer.sound.audio import track_samples


def start_decoding(video: Path, track: int, longest_s: float, file: BinaryIO) -> subprocess.Popen[bytes]:
    """The process writes `track_samples` to the file, as float32."""
    # It imports from where this process does, and -P keeps the working folder out of that.
    command = [sys.executable, "-P", "-m", __name__, str(video), str(track), str(longest_s)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.DEVNULL, env=environment)


if __name__ == "__main__":
    video, track, longest_s = sys.argv[1:]
    for chunk in track_samples(Path(video), int(track), float(longest_s)):
        sys.stdout.buffer.write(chunk.astype(np.float32).tobytes())
