"""Where runs are kept, and what a run's folder holds."""

import hashlib
import os
import re
from pathlib import Path

from platformdirs import user_data_path

from facenamer.errors import InputError
from facenamer.support.files import remove_abandoned

STATE = "state"
CLAIM = f"{STATE}/facenamer-run"
LOCK = f"{STATE}/write.lock"
NAMING = f"{STATE}/naming.npz"
STAGING = f"{STATE}/.partial-run"  # the next run, until it is whole
SWEEP = f"{STATE}/sweep"  # in a sweep's job: when that sweep started, in nanoseconds
MODEL = "model.npz"
TUNED = "embedder.safetensors"  # beside the model, if its faces were described by a tuned embedder
OUR_FOLDERS = (STATE, "exports", "checkpoints", "evaluation")
RESULTS = ("tracks.csv", "faces.csv", "lines.csv", "mentions.csv", "config.yaml", "run.json", "report.html", MODEL)


def is_run_folder(folder: Path) -> bool:
    return os.path.lexists(folder / CLAIM) or os.path.lexists(folder / NAMING)


def runs_home() -> Path:
    return Path(os.environ.get("FACENAMER_RUNS") or user_data_path("facenamer", appauthor=False) / "runs").absolute()


def default_output(input: Path) -> Path:
    """The same folder for the same input, wherever the command is typed, so that a rerun finds its corrections."""
    path = input.resolve()
    title = re.sub(r"\W+", "_", path.name)[:60].strip("_")
    return runs_home() / f"{title}-{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"


def find_run(path: Path) -> Path:
    """A run's folder, from that folder or from the input of a run with the default output."""
    path = path.expanduser()
    for folder in (path, default_output(path)):
        if (folder / NAMING).is_file():
            return folder
    raise InputError(f"{path}: not a finished run; give the folder that `facenamer name` printed")


def check_output(output: Path, input: Path) -> None:
    """Make sure, before the long work, that results can be written there and would replace nobody's files."""
    if output.resolve() == (input if input.is_dir() else input.parent).resolve():
        raise InputError(f"{output}: is the input's own folder, where nothing is written; choose another output=")
    if not is_run_folder(output) and (taken := [name for name in RESULTS if (output / name).exists()]):
        raise InputError(f"{output}: holds a {taken[0]} that is not from facenamer; choose another output=")
    nearest = next(folder for folder in (output, *output.parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{output}: cannot be written, because {nearest} is not a folder that you may write in")


def clear_leftovers(output: Path) -> None:
    """Of killed commands. Subfolders that are not ours are not searched."""
    remove_abandoned(output, below=False)
    for folder in OUR_FOLDERS:
        remove_abandoned(output / folder)


def claim_output(output: Path) -> None:
    """Mark the folder as a run's, before anything else is written there."""
    (output / STATE).mkdir(parents=True, exist_ok=True)
    (output / CLAIM).touch()
