"""Print how much each character is seen and heard, in each episode and in all. `export format=stats` writes the CSV."""

import numpy as np

from facenamer.appearances.stats import CastStats, cast_stats
from facenamer.cli.arguments import one_word, split_arguments
from facenamer.cli.console import print_table
from facenamer.errors import InputError

HEADER = ("episode", "name", "screen_s", "speaking_s", "lines", "words", "scenes", "first_s")


def run(arguments: list[str]) -> int:
    from facenamer.pipeline import open_run

    words, keys = split_arguments(arguments)
    if keys:
        raise InputError(f"{min(keys)}=: stats takes no keys; `facenamer export RUN format=stats` writes its table")
    opened = open_run(one_word(words, "one run's folder"))
    stats = cast_stats(opened)
    episodes = opened.show.episodes
    rows = []
    for index, name in np.argwhere(stats.takes_part):
        first_s = stats.first_s[index, name]
        first = "" if np.isnan(first_s) else f"{first_s:.1f}"
        rows.append([episodes[index].id, *_totals(stats, slice(index, index + 1), name), first])
    if len(episodes) > 1:
        rows += [["(all)", *_totals(stats, slice(None), name), ""] for name in range(len(stats.names))]
    print_table(HEADER, rows, text_columns=2)
    return 0


def _totals(stats: CastStats, episodes: slice, name: int) -> list[object]:
    seconds = [f"{column[episodes, name].sum():.1f}" for column in (stats.screen_s, stats.speaking_s)]
    counts = [column[episodes, name].sum() for column in (stats.lines, stats.words, stats.scenes)]
    return [stats.names[name], *seconds, *counts]
