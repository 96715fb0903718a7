"""What a job takes over from the run that is already in its folder."""

import hashlib
import logging
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from facenamer.errors import FormatVersionError, InputError
from facenamer.extraction.embedder_choice import as_labelled
from facenamer.extraction.recipe import Recipe
from facenamer.footage import IMPORTED, Footage, comparable
from facenamer.inputs.episodes import find_files, split_name
from facenamer.labels.corrections import CORRECTIONS
from facenamer.run import Run, load_run
from facenamer.run.folders import NAMING, default_output, runs_home
from facenamer.run.videos import readable_checksum
from facenamer.settings import Settings
from facenamer.settings.extraction import ExtractionSettings
from facenamer.settings.workers import WorkerSettings
from facenamer.support.photo_folder import find_photos
from facenamer.training.adaptation.labels import is_tuned

log = logging.getLogger(__name__)

# These say where and how fast one command works, and not what comes of it.
NEVER_KEPT = {"input", "output", "cache", "device", "decode_workers", "hardware_decoding", "mil_resume"}
NEVER_KEPT |= WorkerSettings.model_fields.keys() - {"seed"}
NEVER_KEPT |= {"trainer.devices", "trainer.strategy", "logger", "published", "adapt_resume"}
NEEDED_FILES = {"model", "truth"}


def earlier_run(folder: Path) -> Run | None:
    """None if there is none, or if it is too damaged to be of use."""
    if not (folder / NAMING).is_file():
        return None
    try:
        return load_run(folder)
    except FormatVersionError:
        raise
    except InputError as error:
        log.warning("The earlier run is replaced: %s", error)
        return None


def with_earlier_settings(settings: Settings, earlier: Run) -> Settings:
    """The keys that were given now, and for the rest those that the earlier run was given."""
    if settings.model_fields_set >= Settings.model_fields.keys():  # a sweep's job, or an experiment
        return settings
    merged = settings.over(earlier.settings, forgetting=NEVER_KEPT)
    now = settings.as_json()
    kept = [f"{key}={value}" for key, value in merged.as_json().items() if key not in now or value != now[key]]
    for key in NEEDED_FILES - settings.model_fields_set:
        if (path := getattr(merged, key)) and not path.exists():
            raise InputError(f"{path}: is gone, and the earlier run was given it; give {key}= anew, or {key}=null")
    if kept:
        log.info("Kept from the earlier run in this folder: %s", " ".join(kept))
    return merged


def refuse_another_show(path: Path, settings: Settings, earlier: Run) -> None:
    """The input is the earlier run's show if they share a file's content, or a place and an episode's name."""
    files = find_files(path, "video", "faces") or [photo.image for photo in find_photos(path).values()]
    before = earlier.settings.input
    is_same_place = before and (before.is_relative_to(path) or path.is_relative_to(before))
    names = {PurePosixPath(episode.id).name for episode in earlier.show.episodes}
    if not files or (is_same_place and any(split_name(file).stem in names for file in files)):
        return
    checksums = {episode.footage.source.checksum for episode in earlier.show.episodes}
    if not any(readable_checksum(file, settings.cache) in checksums for file in files):
        raise InputError(
            f"{earlier.folder}: holds the run of another show ({before}); choose another output=, or delete that folder"
        )


def reusable_footage(settings: Settings, earlier: Run, required: str | None) -> tuple[Settings, dict[str, Footage]]:
    """The earlier run's tracks by their video's checksum, if these settings would extract the same again.

    With them come the settings, where embedder=auto has become the one that described those tracks. `required` is
    a saved model's embedder.
    """
    before = earlier.settings.only(ExtractionSettings)
    sources = [each.footage for each in earlier.show.episodes if each.video and not each.footage.source.damage]
    footage = {each.source.checksum: each for each in sources if each.source.detector != IMPORTED}
    # The code of a user's own part may have changed since, and only the cache follows that.
    if not footage or not all(part.is_built_in and part.is_trusted for part in before.own_parts()):
        return settings, {}
    label = next(iter(footage.values())).source.embedder
    if is_tuned(label):  # its descriptors are no longer those of extraction
        return settings, {}
    now = settings
    if settings.embedder == "auto" and settings.onnx_model == before.onnx_model:
        now = settings.changed(**{key: value for key, value in before if key.partition(".")[0] == "embedder"})
    now = as_labelled(now, label)
    if _recipe_keys(now) != _recipe_keys(as_labelled(before, label)) or not comparable(required or label, label):
        return settings, {}
    with suppress(InputError):  # on another machine the weights may be missing, and are not needed
        if (now.weights or now.onnx_model) and not comparable(Recipe.of(now).embedder_label, label):
            return settings, {}
    return now, footage


def _recipe_keys(settings: ExtractionSettings) -> dict[str, Any]:
    keys = settings.only(ExtractionSettings).as_json()
    return {key: value for key, value in keys.items() if key not in {*NEVER_KEPT, "seed", "weights"}}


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
