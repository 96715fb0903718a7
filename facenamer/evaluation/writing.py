"""Writing an evaluation's files."""

import json
import re
from pathlib import Path

from facenamer.evaluation import plots
from facenamer.evaluation.paper_table import paper_table
from facenamer.evaluation.result import Evaluation, Rows
from facenamer.evaluation.sweep import Ranking
from facenamer.support.files import write_text
from facenamer.support.tables import write_table

FIGURES_VERSION = 1
DIGITS = 4


def write_evaluation(evaluation: Evaluation, folder: Path) -> None:
    write_text(folder / "figures.json", json.dumps({"version": FIGURES_VERSION, **evaluation.figures}, indent=2))
    for name, rows in evaluation.tables.items():
        _write_rows(folder / f"{name}.csv", rows)
    if (curve := evaluation.curve) and evaluation.confusion and evaluation.confusion.names:
        write_table(folder / "curve.csv", {name: column.round(DIGITS) for name, column in vars(curve).items()})
        plots.plot_curves({"": curve}, evaluation.figures["prior"], folder / "curve.svg")
        plots.plot_confusion(evaluation.confusion, folder / "confusion.svg")


def write_ranking(ranking: Ranking, folder: Path) -> None:
    """A row's curve is that of its first job."""
    _write_rows(folder / "ranking.csv", ranking.table())
    table = paper_table(ranking)
    _write_rows(folder / "table.csv", table.records())
    write_text(folder / "table.md", table.markdown())
    write_text(folder / "table.tex", table.latex())
    for show in ranking.shows:
        entries = [on_show for entry in ranking.entries if (on_show := entry.on(show)).jobs]
        if curves := {entry.label: curve for entry in entries if (curve := entry.jobs[0].evaluation.curve)}:
            name = "curves" if len(ranking.shows) == 1 else "curves_" + re.sub(r"\W+", "_", show)[-60:]
            plots.plot_curves(curves, entries[0].mean("prior"), folder / f"{name}.svg")
    for key in ranking.entries[0].keys:
        if all(type(entry.keys[key]) in (int, float) for entry in ranking.entries):
            plots.plot_trend(ranking, key, folder / f"by_{key}.svg")


def _write_rows(path: Path, rows: Rows) -> None:
    if not rows:
        path.unlink(missing_ok=True)
        return
    cells = {name: [row[name] for row in rows] for name in rows[0]}
    rounded = {name: [round(x, DIGITS) if isinstance(x, float) else x for x in xs] for name, xs in cells.items()}
    write_table(path, rounded)
