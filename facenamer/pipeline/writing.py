"""Writing a run's folder."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml
from filelock import FileLock

from facenamer import __version__
from facenamer.export.contract import TABLES
from facenamer.export.stale import mark_stale
from facenamer.run import RUN_VERSION, Run, save_state
from facenamer.run.folders import LOCK, MODEL, NAMING, RESULTS, STAGING, STATE, TUNED, claim_output
from facenamer.run.state import footage_file_name
from facenamer.script import UNKNOWN
from facenamer.support.files import write_text
from facenamer.support.tables import write_table
from facenamer.training.adaptation.labels import is_tuned

if TYPE_CHECKING:
    from facenamer.training.adaptation.stored import TunedEmbedder


def write_lock(folder: Path) -> FileLock:
    """Held by whoever writes a run's results. The holder may take it again."""
    return FileLock(folder / LOCK, is_singleton=True)


def write_run(run: Run, tuned: "TunedEmbedder | None" = None) -> None:
    """Write every result. The last whole run stays until this one is whole. Corrections and exports are left alone.

    `tuned` described the run's faces. Without it, a run that is written again keeps the one in its folder.
    """
    claim_output(run.folder)
    staging = run.folder / STAGING
    with write_lock(run.folder):
        shutil.rmtree(staging, ignore_errors=True)
        try:
            _write_results(run, staging)
            if tuned:
                tuned.save(staging / TUNED)
            _swap_in(staging, run.folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        _remove_unused(run)
        mark_stale(run)


def _write_results(run: Run, folder: Path) -> None:
    from facenamer.naming.model import save_model
    from facenamer.report import write_report

    # A season's faces.csv takes as long as all the rest, and Arrow writes it without the interpreter's lock.
    with ThreadPoolExecutor(1, "writing") as pool:
        tables = [pool.submit(write_table, folder / f"{name}.csv", columns(run)) for name, columns in TABLES.items()]
        save_state(run, folder)
        doubted = {line for line, name in run.hints.speakers.items() if name == UNKNOWN}
        save_model(run.show, run.naming, folder / MODEL, doubted)
        write_text(folder / "run.json", json.dumps(_summary(run), indent=2))
        write_text(folder / "config.yaml", yaml.safe_dump(run.settings.as_json()))
        write_report(replace(run, folder=folder))
        for table in tables:
            table.result()


def _summary(run: Run) -> dict[str, Any]:
    return {
        "version": RUN_VERSION,
        "facenamer": __version__,
        "method": run.settings.method,
        "episodes": [
            {"id": episode.id, "video": episode.video and episode.video.name, **asdict(episode.footage.source)}
            for episode in run.show.episodes
        ],
        "problems": dict(run.problems),
        "notices": run.notices,
    }


def _swap_in(staging: Path, folder: Path) -> None:
    """Only renames, which need no room on the disk. Footage and the embedder go before what names them."""
    files = [*staging.glob(f"{STATE}/footage-*"), *(staging / name for name in (TUNED, NAMING, *RESULTS))]

    def move() -> None:
        for file in files:
            if file.exists():
                file.replace(folder / file.relative_to(staging))

    try:
        move()
    except (KeyboardInterrupt, SystemExit):
        move()  # stopping half way would leave two runs mixed
        raise


def _remove_unused(run: Run) -> None:
    """What only the run before needed."""
    in_use = {footage_file_name(episode.footage) for episode in run.show.episodes}
    for file in (run.folder / STATE).glob("footage-*.npz"):
        if file.name not in in_use:
            file.unlink()
    if not is_tuned(run.show.episodes[0].footage.source.embedder):
        (run.folder / TUNED).unlink(missing_ok=True)
