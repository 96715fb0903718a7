"""Writing a run's folder."""

import json
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock

from facenamer import __version__
from facenamer.export.contract import TABLES
from facenamer.export.stale import mark_stale
from facenamer.run import RUN_VERSION, Run, save_state
from facenamer.run.folders import LOCK, MODEL, STATE, claim_output
from facenamer.support.files import atomic, write_text
from facenamer.support.tables import write_table


def describe_run(run: Run) -> dict[str, Any]:
    """Which version, method, videos and models a run came from."""
    return {
        "facenamer": __version__,
        "method": run.settings.method,
        "episodes": [
            {"id": episode.id, "video": episode.video and episode.video.name, **asdict(episode.footage.source)}
            for episode in run.show.episodes
        ],
    }


def write_lock(folder: Path) -> FileLock:
    """Held by whoever writes a run's results. The holder may take it again."""
    return FileLock(folder / LOCK, is_singleton=True)


def write_run(run: Run) -> None:
    """Write every result. Corrections and exports are left as they are."""
    from facenamer.naming.model import save_model
    from facenamer.report import write_report

    claim_output(run.folder)
    summary = {"version": RUN_VERSION, **describe_run(run), "problems": dict(run.problems), "notices": run.notices}
    with write_lock(run.folder):
        for leftover in [*(run.folder / STATE).glob(".partial-*"), *run.folder.glob(".partial-*.csv")]:
            leftover.unlink()
        # The tables are swapped in together, tracks.csv last: where it stands, the others are its own.
        with ExitStack() as staged:
            for name, columns in reversed(TABLES.items()):
                write_table(staged.enter_context(atomic(run.folder / f"{name}.csv")), columns(run))
            save_state(run)
            (run.folder / "tracks.csv").unlink(missing_ok=True)
            save_model(run.show, run.naming, run.folder / MODEL)
            write_text(run.folder / "config.yaml", yaml.safe_dump(run.settings.as_json()))
            write_text(run.folder / "run.json", json.dumps(summary, indent=2))
        mark_stale(run)
        write_report(run)
