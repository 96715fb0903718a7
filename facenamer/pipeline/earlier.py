"""What a job takes over from the run that is already in its folder."""

import hashlib
import logging
import os
from contextlib import suppress
from pathlib import Path

from facenamer.errors import InputError
from facenamer.labels.corrections import CORRECTIONS
from facenamer.run import Run, load_run
from facenamer.run.folders import NAMING, default_output, runs_home
from facenamer.settings import Settings
from facenamer.settings.workers import WorkerSettings

log = logging.getLogger(__name__)

# These say where and how fast one command works, and not what comes of it.
NEVER_KEPT = {"input", "output", "cache", "device", "decode_workers", "hardware_decoding", "mil_resume"}
NEVER_KEPT |= WorkerSettings.model_fields.keys() - {"seed"}


def earlier_run(folder: Path) -> Run | None:
    """None if there is none, or if it is too damaged to be of use."""
    if not (folder / NAMING).is_file():
        return None
    try:
        return load_run(folder)
    except InputError as error:
        if "upgrade facenamer" in str(error):
            raise
        log.warning("The earlier run is replaced: %s", error)
        return None


def with_earlier_settings(settings: Settings, earlier: Run) -> Settings:
    """The keys that were given now, and for the rest those that the earlier run was given."""
    if settings.model_fields_set >= Settings.model_fields.keys():  # a sweep's job, or an experiment
        return settings
    merged = settings.over(earlier.settings, forgetting=NEVER_KEPT)
    now = settings.as_json()
    kept = [f"{key}={value}" for key, value in merged.as_json().items() if key not in now or value != now[key]]
    if kept:
        log.info("Kept from the earlier run in this folder: %s", " ".join(kept))
    return merged


def note_other_corrections(input: Path, folder: Path, settings: Settings) -> None:
    """Say so if another run of this input has corrections, and leave word of this run for later ones."""
    default = default_output(input)
    pointers = runs_home() / ".folders" / default.name
    with suppress(OSError):  # a home folder that cannot be written must not stop a job
        others = {default, *(Path(os.fsdecode(pointer.read_bytes())) for pointer in pointers.glob("*"))}
        for file in sorted(other / CORRECTIONS for other in others if other.resolve() != folder.resolve()):
            if file.is_file() and file != settings.labels:
                log.warning("This input has corrections in another run; to use them, add labels=%s", file)
        if folder != default:
            pointers.mkdir(parents=True, exist_ok=True)
            (pointers / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]).write_bytes(os.fsencode(folder))
