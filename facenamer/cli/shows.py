"""Running one job on each of the shows that a command names."""

import gc
import json
import sys
from collections.abc import Callable
from pathlib import Path

from facenamer.cli.console import showing_work
from facenamer.cli.hydra_app import launch, parse_command
from facenamer.cli.main import describe_error
from facenamer.cli.summary import print_summary
from facenamer.errors import InputError
from facenamer.inputs.episodes import FOOTAGE_KINDS, split_name
from facenamer.run import Run
from facenamer.settings import Settings
from facenamer.support.wording import printable

INCOMPLETE = 3  # the exit status when results were written, but some files could not be read


def run_shows(arguments: list[str], job: Callable[[Settings], Run]) -> int:
    words, keys, flags = parse_command(arguments)
    problems: list[str] = []

    def task(settings: Settings) -> float | None:
        _release_memory()
        with showing_work():
            run = job(settings)
            print_summary(run)
            problems.extend(run.problems.values())
            return _metric(run)

    def start(keys: dict[str, str]) -> None:
        # A launcher may run a sweep's jobs on other machines, so their folders say how they went.
        for folder in launch(task, keys, flags):
            stated = json.loads((folder / "run.json").read_bytes())["problems"].values()
            problems.extend(problem for problem in stated if problem not in problems)

    if len(words) <= 1:
        start({**keys, **({"input": words[0]} if words else {})})
        return INCOMPLETE if problems else 0
    shows = _shows_among(words)
    if shared := sorted({"labels", "truth"} & set(keys)):
        raise InputError(f"{shared[0]}= belongs to one show, and {len(shows)} are given")
    failed = []
    for name, path in shows.items():
        print(f"\n== {printable(name)}", flush=True)
        output = {"output": str(Path(keys["output"]) / name)} if "output" in keys else {}
        try:
            start({**keys, "input": str(path), **output})
        except (InputError, OSError) as error:
            failed.append(describe_error(error))
            print(f"facenamer: {failed[-1]}", file=sys.stderr)
    print(f"\n{len(shows) - len(failed)} of {len(shows)} shows done")
    for problem in [*failed, *problems]:
        print(f"  {printable(problem)}")
    return 1 if len(failed) == len(shows) else INCOMPLETE if failed or problems else 0


def _shows_among(words: list[str]) -> dict[str, Path]:
    """By the name of their output folder. Posters, notes and subtitles that `LIBRARY/*` brings are passed over."""
    shows: dict[str, Path] = {}
    for path in map(Path, words):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if path.is_dir() or split_name(path).kind in FOOTAGE_KINDS:
            name = path.resolve().name if path.name in ("", "..") else path.name
            if shows.setdefault(name, path) != path:
                raise InputError(f"{path} and {shows[name]} have one name; give them in separate commands")
    if not shows:
        raise InputError(f"{words[0]}: not a video or a show's folder, and nor are the others")
    return shows


def _metric(run: Run) -> float | None:
    if run.settings.truth is None:
        return None
    from facenamer.evaluation import headline_metric

    metric = headline_metric(run, run.settings.truth)
    print(f"Accuracy against {printable(run.settings.truth.name)}: {metric:.3f}")
    return metric


def _release_memory() -> None:
    """That of the job before, since a sweep's jobs share this process."""
    if torch := sys.modules.get("torch"):
        gc.collect()
        torch.cuda.empty_cache()
