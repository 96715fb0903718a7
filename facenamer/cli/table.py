"""Run a sweep over shows and seeds, and write it as a paper's table, with the published figures beside ours.

facenamer table experiment=mil_table4 data=bbt,buffy seed=0,1,2 output=DIR

It takes the keys of `name -m`, and rank=FIGURE for another measure than the paper's. Every show needs a truth file.
`facenamer evaluate run=DIR` writes the tables again without running the jobs.
"""

from pathlib import Path

from facenamer.cli.console import print_table, showing_work
from facenamer.cli.hydra_app import launch, parse_command
from facenamer.errors import InputError
from facenamer.evaluation import Evaluation, evaluate, rank_jobs
from facenamer.evaluation.paper_table import paper_table
from facenamer.pipeline import name_job
from facenamer.run import Run
from facenamer.settings import Settings
from facenamer.support.wording import printable


def run(arguments: list[str]) -> int:
    words, keys, flags = parse_command(arguments)
    if words:
        raise InputError(f"{words[0]}: give shows as data=NAME,NAME, or one as input=PATH truth=FILE")
    figure = keys.pop("rank", None)
    folders = launch(_job, keys, [*flags, "--multirun"])
    if not folders:  # --cfg and --info run nothing
        return 0

    from facenamer.evaluation.writing import write_ranking

    ranking = rank_jobs(folders, _score, figure)
    output = folders[0].parent / "evaluation"
    write_ranking(ranking, output)
    table = paper_table(ranking)
    header, *rows = table.texts()
    print_table(header, rows, text_columns=len(table.rows[0].keys))
    print(f"\n{printable(table.caption)}\nAlso as table.csv, table.md and table.tex in {printable(str(output))}")
    return 0


def _job(settings: Settings) -> None:
    _truth(settings)
    with showing_work():
        name_job(settings)


def _score(run: Run) -> Evaluation:
    return evaluate(run, _truth(run.settings))


def _truth(settings: Settings) -> Path:
    if settings.truth is None:
        raise InputError("truth= is missing: give data=NAME of a show with a truth file, or input=PATH truth=FILE")
    return settings.truth
