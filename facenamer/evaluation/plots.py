"""Plots, as SVG whose text stays text: names in any script show in the viewer's fonts, and `$` is no formula."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from facenamer.evaluation.metrics import RefusalCurve
from facenamer.evaluation.result import Confusion
from facenamer.evaluation.sweep import Ranking
from facenamer.support.files import atomic
from facenamer.support.wording import printable

STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "facenamer",
    "axes.prop_cycle": cycler(linestyle=["-", "--", "-."]) * cycler(color=matplotlib.color_sequences["tab10"]),
}
MOST_CURVES = 30
CELL_INCHES = 0.42


@contextmanager
def _axes(path: Path, size: tuple[float, float] = (6.0, 4.5)) -> Iterator[Axes]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=size)
        yield figure.subplots()
        with atomic(path) as scratch:
            figure.savefig(scratch, bbox_inches="tight", metadata={"Date": None})


def _finish_lines(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, fontsize="small")


def plot_curves(curves: Mapping[str, RefusalCurve], prior: float, path: Path) -> None:
    """The first MOST_CURVES refusal curves, over the accuracy of giving every face the commonest name."""
    with _axes(path) as axes:
        for label, curve in list(curves.items())[:MOST_CURVES]:
            recall = np.append(0, curve.recall)
            precision = np.append(curve.precision[:1], curve.precision)
            axes.step(recall, precision, where="pre", label=f"AP {curve.average_precision:.3f}  {printable(label)}")
        axes.axhline(prior, color="grey", linestyle=":", label=f"prior {prior:.3f}")
        axes.set(xlim=(0, 1), ylim=(0, 1.02))
        _finish_lines(axes, "Recall: the share of faces answered", "Precision: the share of answers right")


def plot_confusion(confusion: Confusion, path: Path) -> None:
    count = confusion.count
    names = list(map(printable, confusion.names))
    of_row = count / np.maximum(count.sum(axis=1, keepdims=True), 1)
    with _axes(path, (1 + CELL_INCHES * len(names),) * 2) as axes:
        axes.imshow(of_row, cmap="Blues", vmin=0, vmax=1, interpolation="none")
        for true, given in np.argwhere(count):
            colour = "white" if of_row[true, given] > 0.5 else "black"
            axes.text(given, true, str(count[true, given]), ha="center", va="center", color=colour, fontsize=7)
        axes.set_xticks(range(len(names)), names, rotation=90)
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel="Given name", ylabel="True name")


def plot_trend(ranking: Ranking, key: str, path: Path) -> None:
    """The ranked figure against a numeric key: a line for each setting of the others, with bars over seeds."""
    lines = defaultdict(list)
    for entry in ranking.entries:
        others = " ".join(f"{name}={value}" for name, value in entry.keys.items() if name != key)
        lines[others].append((entry.keys[key], entry.mean(ranking.figure), entry.deviation(ranking.figure)))
    with _axes(path) as axes:
        for label, points in lines.items():
            x, y, deviation = zip(*sorted(points), strict=True)
            axes.errorbar(x, y, deviation, marker="o", capsize=3, label=printable(label) or ranking.figure)
        swept = [entry.keys[key] for entry in ranking.entries]
        axes.set_xscale("log" if 0 < 50 * min(swept) < max(swept) else "linear")
        axes.xaxis.set_major_formatter("{x:g}")
        _finish_lines(axes, key, ranking.figure)
