"""The whole job, from a path to a run's folder."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from facenamer.episode import Hints, Naming, Show
from facenamer.errors import InputError
from facenamer.inputs.hints import check_hint_files, gather_hints
from facenamer.inputs.loading import load
from facenamer.naming import name_show, with_hinted_names
from facenamer.naming.steps import scored_by
from facenamer.pipeline.continuity import following
from facenamer.pipeline.earlier import (
    earlier_run,
    note_other_corrections,
    refuse_another_show,
    reusable_footage,
    with_earlier_settings,
)
from facenamer.pipeline.notices import recording
from facenamer.pipeline.saved_model import SavedModel, open_model
from facenamer.pipeline.shortfall import explain_few_names
from facenamer.pipeline.writing import write_run
from facenamer.run import Run
from facenamer.run.folders import check_output, claim_output, clear_leftovers, default_output
from facenamer.settings import Settings


def load_show(path: Path | str, settings: Settings | None = None) -> Show:
    """A show's footage and text, ready for a namer."""
    return load(Path(path).expanduser(), settings or Settings()).show


def name_job(settings: Settings) -> Run:
    """Name the faces of `settings.input`, and write the run."""
    with recording() as notices:
        path, folder = _places(settings)
        if earlier := earlier_run(folder):
            refuse_another_show(path, settings, earlier)
            settings = with_earlier_settings(settings, earlier)
        _check(settings)
        check_hint_files(settings, folder)
        model = open_model(settings.model) if settings.model else SavedModel()
        pinned, kept = reusable_footage(settings, earlier, model.embedder) if earlier else (settings, {})
        loaded = load(path, pinned.changed(output=folder), embedder=model.embedder, known=model.cast, extracted=kept)
        claim_output(folder)
        note_other_corrections(path, folder, settings)
        hints = gather_hints(loaded.show, loaded.settings, folder, model.exemplars)
        show = with_hinted_names(loaded.show, hints)
        resolved = loaded.settings.as_given(settings.model_fields_set)
        tuned = model.tuned
        if tuned or resolved.adapt != "none":
            from facenamer.pipeline.adapting import with_tuned_embedder

            described = with_tuned_embedder(show, hints, resolved, tuned)
            show = described.show
            hints = described.hints
            tuned = described.embedder
        run = Run(folder, resolved, show, _name(show, resolved, hints), hints, loaded.problems)
        if earlier and earlier.first_group is not None:
            run = following(run, earlier)
        explain_few_names(run)
    run = replace(run, notices=tuple(notices), first_group=run.naming.group)
    write_run(run, tuned)
    clear_leftovers(folder)
    return run


def extract_job(settings: Settings) -> Run:
    """Fill the cache, and write the tracks unnamed, each a group of its own. No text is read."""
    with recording() as notices:
        path, folder = _places(settings, default_suffix="-tracks")
        if earlier := earlier_run(folder):
            if earlier.show.cast:
                raise InputError(f"{folder}: holds named tracks, which extract would replace; choose another output=")
            refuse_another_show(path, settings, earlier)
            settings = with_earlier_settings(settings, earlier)
        _check(settings)
        loaded = load(path, settings, text=False)
    count = loaded.show.track_count
    naming = Naming(loaded.show.names, np.ones((count, 1)), np.arange(count))
    resolved = loaded.settings.as_given(settings.model_fields_set)
    run = Run(folder, resolved, loaded.show, naming, problems=loaded.problems, notices=tuple(notices))
    write_run(run)
    clear_leftovers(folder)
    return run


def _name(show: Show, settings: Settings, hints: Hints) -> Naming:
    """With `truth=`, a method that iterates logs how right it is after each step."""
    if settings.truth is None:
        return name_show(show, settings, hints)
    from facenamer.pipeline.step_scorer import StepScorer

    with scored_by(StepScorer(settings.truth, show, settings, hints)):
        return name_show(show, settings, hints)


def _places(settings: Settings, default_suffix: str = "") -> tuple[Path, Path]:
    """The input, and the run's folder."""
    if settings.input is None:
        raise InputError("input= is missing: give a video, or one show's folder")
    if not settings.input.exists():
        raise InputError(f"{settings.input}: no such file or folder")
    folder = settings.output or Path(f"{default_output(settings.input)}{default_suffix}")
    check_output(folder, settings.input)
    return settings.input, folder


def _check(settings: Settings) -> None:
    """Fail now, and not after the extraction."""
    for part in settings.own_parts():
        part.check()
    if settings.model and settings.adapt != "none":
        raise InputError(
            f"adapt={settings.adapt}: a saved model's faces cannot be described again; give model=null or adapt=none"
        )
    if settings.device not in ("auto", "cpu") and settings.cluster == "none":
        from facenamer.support.device import pick_device

        pick_device(settings.device)
