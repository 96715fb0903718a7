"""Fit the weights of method=dialogue to labelled shows or runs, and print held-out figures before and after.

A show's true names are in truth/NAME.names.csv or truth/NAME.sightings.csv beside it. A run brings its corrections.

  output=FILE     where the weights go; weights.json by default. Use them with dialogue_weights=FILE
  truth=PATH      another truth file, or a folder of them
  start=neutral   start from neutral values, not from dialogue_weights= or those that ship
  steps=N         of the optimiser, for each fit; 4000 by default
  staged=FOLDER   further shows, from scripts/stage_dialogue.py; they are fitted on and never scored
  folds=FOLDER    keep each held-out fit there, as without-NAME.json

Other keys, such as embedder= and cache=, are those of `facenamer name`.
"""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from facenamer.cli.arguments import settings_from, split_arguments
from facenamer.cli.console import print_table
from facenamer.errors import InputError
from facenamer.settings import Settings, invalid_key

if TYPE_CHECKING:
    from facenamer.training.examples import Labelled

FIGURES = ("named_precision", "named_recall", "calibration_error")

UserPath = Annotated[Path, AfterValidator(Path.expanduser)]  # some shells leave a ~ after = as it is


class FitKeys(BaseModel):
    output: UserPath = Path("weights.json")
    truth: UserPath | None = None
    start: Literal["current", "neutral"] = "current"
    steps: int = Field(default=4000, ge=1)
    staged: UserPath | None = None
    folds: UserPath | None = None


def run(arguments: list[str]) -> int:
    from facenamer.naming.dialogue.weights import load_weights, save_weights
    from facenamer.training.fitting import fit_weights
    from facenamer.training.held_out import figures, folds
    from facenamer.training.joint import neutral_weights

    words, given = split_arguments(arguments)
    keys = _fit_keys({key: given.pop(key) for key in FitKeys.model_fields if key in given})
    settings = settings_from(given)
    current = load_weights(settings.dialogue_weights)
    start = neutral_weights() if keys.start == "neutral" else current
    shows = _read_shows([Path(word) for word in words], keys, settings)
    logging.getLogger("facenamer.evaluation").setLevel(logging.ERROR)  # or each figure repeats who is not in the cast
    rows = []
    for fold in folds(shows):
        fitted = fit_weights(fold.others, start, keys.steps)
        if keys.folds:
            save_weights(fitted, _real_names(fold.others), keys.folds / f"without-{fold.name}.json")
        before, after = (figures(fold.scored.subtitled, weights, settings) for weights in (current, fitted))
        rows.append([fold.name, *(f"{before[figure]:.3f} -> {after[figure]:.3f}" for figure in FIGURES)])
    print_table(("left out of the fit", *FIGURES), rows)
    save_weights(fit_weights(shows, start, keys.steps), _real_names(shows), keys.output)
    print(f"Wrote {keys.output}. If the figures rose, use it with dialogue_weights={keys.output}")
    return 0


def _fit_keys(given: dict[str, str]) -> FitKeys:
    try:
        keys = FitKeys.model_validate(given)
    except ValidationError as error:
        raise invalid_key(error) from None
    if keys.output.exists() and "output" not in given:
        raise InputError(f"{keys.output}: exists already; give output={keys.output} to replace it, or another file")
    if keys.output.is_dir():
        raise InputError(f"{keys.output}: is a folder; output= names the file of weights")
    return keys


def _read_shows(paths: list[Path], keys: FitKeys, settings: Settings) -> list["Labelled"]:
    from facenamer.pipeline import open_run
    from facenamer.run.folders import is_run_folder
    from facenamer.training.labelled import find_truth, labelled_run, labelled_show, staged_shows

    if not paths:
        raise InputError("give one or more labelled shows or runs")
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"{missing[0]}: no such file or folder")
    if len(paths) > 1 and keys.truth and not keys.truth.is_dir():
        raise InputError(f"{keys.truth}: for several shows, truth= is a folder with a NAME.names.csv for each")
    shows = [
        labelled_run(open_run(path), keys.truth and find_truth(path, keys.truth))
        if is_run_folder(path)
        else labelled_show(path, find_truth(path, keys.truth), settings)
        for path in paths
    ]
    return shows + (staged_shows(keys.staged, settings) if keys.staged else [])


def _real_names(shows: list["Labelled"]) -> list[str]:
    return [show.name for show in shows if not show.is_staged]
