"""Score a run against true names, or rank the jobs of a sweep.

run=DIR        a run's folder, or a sweep's
truth=FILE     true names by track or by place; by default the run's own truth=
mentions=FILE  true mentions: episode,start_s,name,reference
speakers=FILE  true speakers: episode,start_s,end_s,text,speaker
cast=FILE      the other names of the truth's characters; by default the input's cast.txt
swap=groups|mentions|both   name again with the true groups, the true mentions or both
method=PART    with swap=, a part of your own that the run used; also likelihood=, bagging= and loss=
top=N          score only the faces of the N commonest characters
rank=FIGURE    the figure that ranks a sweep; by default its paper's measure, or accuracy
output=DIR     where tables and plots go; `evaluation` in the run's folder by default
"""

from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from pydantic import PositiveInt

from facenamer.cli.arguments import one_word, split_arguments, typed_key
from facenamer.cli.console import print_table
from facenamer.errors import InputError, check_choice
from facenamer.evaluation import Evaluation, Ranking, evaluate, find_jobs, rank_jobs, swap_in
from facenamer.evaluation.result import HEADLINES, Rows
from facenamer.run import Run, load_run
from facenamer.settings import parse_settings
from facenamer.support.wording import printable

PATHS = ("truth", "mentions", "speakers", "cast", "output")
PARTS = ("method", "likelihood", "bagging", "loss")
KEYS = ("run", *PATHS, *PARTS, "swap", "top", "rank")
SWAPS = {"groups": ("groups",), "mentions": ("mentions",), "both": ("groups", "mentions")}
# ranking.csv has the rest.
NAME_FIGURES = ("paper_accuracy", "named_precision", "named_recall", "named_f1", "average_precision", "scored")
RANKED_FIGURES = {*HEADLINES, *NAME_FIGURES, "accuracy_without_swap", "reference_1", "reference_2", "reference_3"}


def run(arguments: list[str]) -> int:
    words, keys = split_arguments(arguments, KEYS)
    folder = Path(one_word([*words, *filter(None, [keys.get("run")])], "run=DIR, a run or a sweep")).expanduser()
    paths = {key: Path(keys[key]).expanduser() for key in PATHS if keys.get(key)}
    swaps = SWAPS[check_choice("swap", keys["swap"], SWAPS)] if "swap" in keys else ()
    if "mentions" in swaps and "mentions" not in paths:
        raise InputError(f"swap={keys['swap']}: needs mentions=FILE, the true mentions")
    top = typed_key(keys, "top", PositiveInt, "a whole number of characters, 1 or more")
    parts = {key: keys[key] for key in PARTS if key in keys}
    if parts and not swaps:
        raise InputError(f"{min(parts)}= is only for swap=, which names the show again")

    def score(run: Run) -> Evaluation:
        truth = paths.get("truth", run.settings.truth)
        files = [path for path in (truth, paths.get("mentions"), paths.get("speakers")) if path]
        if not files or (swaps and not truth):
            raise InputError("truth= is missing: give a CSV file of true names")
        if not (swaps and truth):
            return evaluate(run, *files, top=top, cast=paths.get("cast"))
        trusted = replace(run, settings=parse_settings(parts, run.settings))
        swapped = swap_in(trusted, truth, "groups" in swaps, paths["mentions"] if "mentions" in swaps else None)
        after = evaluate(swapped, *files, top=top, cast=paths.get("cast"))
        before = evaluate(run, truth, top=top, cast=paths.get("cast")).figures["accuracy"]
        return Evaluation({"accuracy_without_swap": before}) | after

    from facenamer.evaluation.writing import write_evaluation, write_ranking

    # Each variant has its own folder, so that none replaces the run's plain figures.
    variant = "-".join(["evaluation", *(f"true_{swap}" for swap in swaps), *([f"top_{top}"] if top else [])])
    if jobs := find_jobs(folder):
        ranking = rank_jobs(jobs, score, keys.get("rank"))
        output = paths.get("output", folder / variant)
        _print_ranking(ranking)
        write_ranking(ranking, output)
    else:
        single = load_run(folder)
        evaluation = score(single)
        output = paths.get("output", single.folder / variant)
        if evaluation.figures.get("scored") == 0:
            raise InputError(
                f"{folder}: nothing to score. A run is not scored on its own labels or corrections: "
                "name the show again with another output= and without them, and score that"
            )
        _print_rows([{"figure": name, "value": value} for name, value in evaluation.figures.items()])
        for rows in filter(None, evaluation.tables.values()):
            _print_rows(rows)
        write_evaluation(evaluation, output)
    print(f"Tables and plots: {printable(str(output))}")
    return 0


def _print_ranking(ranking: Ranking) -> None:
    shown = {"job", *ranking.entries[0].keys, ranking.figure, "deviation", *RANKED_FIGURES}
    shown |= set(ranking.show_columns().values())
    _print_rows([{name: cell for name, cell in row.items() if name in shown} for row in ranking.table()])


def _print_rows(rows: Rows) -> None:
    text_columns = len(list(takewhile(lambda cell: isinstance(cell, str), rows[0].values())))
    cells = [[f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row.values()] for row in rows]
    print_table(list(rows[0]), cells, text_columns)
    print()
