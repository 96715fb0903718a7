"""A sweep as a paper prints it: a row for each setting, and for each show our figure beside the published one."""

import re
from dataclasses import dataclass
from typing import Any

from facenamer.evaluation.result import Rows
from facenamer.evaluation.sweep import Entry, Ranking, as_typed, in_job_order
from facenamer.settings.parts import KINDS
from facenamer.support.wording import one_line, printable

LATEX_ESCAPES = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # or it would be read as an option of the line break before it
    "*": "{*}",
    "±": r"$\pm$",
    "²": r"\textsuperscript{2}",
}


@dataclass(frozen=True)
class Cell:
    mean: float
    deviation: float  # over seeds
    seeds: int
    published: tuple[float, ...]  # several where the paper reports by episode

    def ours(self) -> str:
        if not self.seeds:
            return ""
        return f"{self.mean:.3f} ± {self.deviation:.3f}" if self.seeds > 1 else f"{self.mean:.3f}"

    def theirs(self) -> str:
        return ", ".join(f"{value:.3f}" for value in self.published)


@dataclass(frozen=True)
class Row:
    keys: dict[str, str]
    cells: dict[str, Cell]  # by show


@dataclass(frozen=True)
class PaperTable:
    figure: str
    source: str  # of the published figures; empty without any
    rows: list[Row]  # in the sweep's order

    @property
    def caption(self) -> str:
        seeds = max(cell.seeds for row in self.rows for cell in row.cells.values())
        spread = f", mean ± standard deviation over {seeds} seeds" if seeds > 1 else ""
        return f"{self.figure}{spread}." + (f" Published: {self.source}." if self.source else "")

    def texts(self) -> list[list[str]]:
        """The header, then the rows. A show that the paper lacks has no column for it."""
        columns = [[key, *(row.keys[key] for row in self.rows)] for key in self.rows[0].keys]
        for show in self.rows[0].cells:
            cells = [row.cells[show] for row in self.rows]
            columns.append([show, *(cell.ours() for cell in cells)])
            if any(cell.published for cell in cells):
                columns.append([f"{show}, published", *(cell.theirs() for cell in cells)])
        return [list(map(printable, row)) for row in zip(*columns, strict=True)]

    def records(self) -> Rows:
        """A record for each row and show, with the figures as numbers."""
        return [
            {
                **row.keys,
                "show": show,
                self.figure: cell.mean,
                "deviation": cell.deviation,
                "seeds": cell.seeds,
                "published": cell.theirs(),
            }
            for row in self.rows
            for show, cell in row.cells.items()
        ]

    def markdown(self) -> str:
        header, *rows = (f"| {' | '.join(map(_markdown_text, row))} |" for row in self.texts())
        rule = f"|{'|'.join(':--' if side == 'l' else '--:' for side in self._alignment())}|"
        return "\n".join([header, rule, *rows, "", _markdown_text(self.caption), ""])

    def latex(self) -> str:
        """Needs the booktabs package."""
        header, *rows = (rf"{' & '.join(map(_latex_text, row))} \\" for row in self.texts())
        tabular = [rf"\begin{{tabular}}{{{self._alignment()}}}", r"\toprule", header, r"\midrule", *rows]
        ending = [r"\bottomrule", r"\end{tabular}", rf"\caption{{{_latex_text(self.caption)}}}", r"\end{table}", ""]
        return "\n".join([r"\begin{table}", r"\centering", *tabular, *ending])

    def _alignment(self) -> str:
        return ("l" * len(self.rows[0].keys)).ljust(len(self.texts()[0]), "r")


def paper_table(ranking: Ranking) -> PaperTable:
    """Published figures stand only beside the measure that is nearest to theirs."""
    published = ranking.published if ranking.published and ranking.published.figure == ranking.figure else None
    entries = sorted(ranking.entries, key=lambda entry: min(in_job_order(job.name) for job in entry.jobs))
    keys = _telling_keys(entries)

    def cell(entry: Entry, show: str) -> Cell:
        ours = entry.on(show)
        theirs = _published_for(published.rows, ours.jobs[0].settings, show) if published and ours.jobs else ()
        return Cell(ours.mean(ranking.figure), ours.deviation(ranking.figure), len(ours.jobs), theirs)

    rows = [
        Row({key: as_typed(entry.keys[key]) for key in keys}, {show: cell(entry, show) for show in ranking.shows})
        for entry in entries
    ]
    has_published = any(cell.published for row in rows for cell in row.cells.values())
    return PaperTable(ranking.figure, published.source if published and has_published else "", rows)


def _telling_keys(entries: list[Entry]) -> list[str]:
    """The swept keys, less those that only follow from the others. Parts come first."""

    def distinct(keys: list[str]) -> int:
        return len({tuple(as_typed(entry.keys[key]) for key in keys) for entry in entries})

    kept: list[str] = []
    for key in sorted(entries[0].keys, key=lambda key: KINDS.index(key) if key in KINDS else len(KINDS)):
        if distinct([*kept, key]) > distinct(kept):
            kept.append(key)
    return kept


def _published_for(rows: dict[str, dict[str, Any]], settings: dict[str, Any], show: str) -> tuple[float, ...]:
    """From the row that states the most of these settings, and none that differs."""
    stated = {f"{key}={as_typed(value)}" for key, value in settings.items()}
    matching = [keys for keys in rows if stated.issuperset(keys.split()) and show in rows[keys]]
    if not matching:
        return ()
    figures = rows[max(matching, key=lambda keys: len(keys.split()))][show]
    return tuple(figures) if isinstance(figures, list) else (figures,)


def _markdown_text(text: str) -> str:
    # An underscore inside a word marks nothing.
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _latex_text(text: str) -> str:
    return "".join(LATEX_ESCAPES.get(letter, letter) for letter in one_line(text))
