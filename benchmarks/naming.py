"""How the time and memory of `method=dialogue` grow with ten times the episodes, and what one answer costs.

usage: python benchmarks/naming.py SHOW [--times N] [--transcripts use|ignore]

The long show repeats the episodes. Each repeat has noise of its own, and new faces for those who are seldom seen.
"""

import argparse
import multiprocessing
import os
import platform
import resource
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from facenamer.episode import Hints, Show
from facenamer.naming import name_show
from facenamer.naming.grouping import group_tracks
from facenamer.pipeline import load_show
from facenamer.settings import Settings

SELDOM = 0.01  # of the tracks


def lengthened(show: Show, times: int) -> Show:
    group, descriptor = group_tracks(show, Settings(), Hints()), show.column("descriptor")
    extra, centre = np.bincount(group)[group] < SELDOM * len(group), descriptor.mean(axis=0)
    random, episodes = np.random.default_rng(0), []
    for repeat in range(times):
        fresh = descriptor + 0.2 * descriptor.std(axis=0) * random.standard_normal(descriptor.shape, np.float32)
        if repeat:
            fresh[extra] = centre + (fresh[extra] - centre)[:, random.permutation(len(centre))]
        for index, episode in enumerate(show.episodes):
            footage = replace(
                episode.footage, tracks=replace(episode.footage.tracks, descriptor=fresh[show.rows(index)])
            )
            episodes.append(replace(episode, id=f"{repeat:03}/{episode.id}", footage=footage))
    return replace(show, episodes=tuple(episodes))


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if platform.system() == "Darwin" else 1e3)


def measure(show: Show) -> dict[str, float]:
    """In a process of its own, so that the peak is this show's."""
    settings = Settings()
    name_show(replace(show, episodes=show.episodes[:1]), settings)  # imports and first calls
    show = replace(show, episodes=tuple(map(replace, show.episodes)))  # nothing remembered from that
    warm_mb, start_s = peak_megabytes(), time.perf_counter()
    naming = name_show(show, settings)
    naming_s, peak_mb, answers_s = time.perf_counter() - start_s, peak_megabytes(), []
    labels = {}
    for row in np.random.default_rng(0).integers(show.track_count, size=5).tolist():
        labels[row] = show.names[row % len(show.names)]
        start_s = time.perf_counter()
        name_show(show, settings, Hints(labels))
        answers_s.append(time.perf_counter() - start_s)
    return {
        "episodes": len(show.episodes),
        "tracks": show.track_count,
        "groups": naming.group.max() + 1,
        "naming, s": naming_s,
        "peak, MB": peak_mb,
        "MB for each further episode": (peak_mb - warm_mb) / max(len(show.episodes) - 1, 1),
        "slowest answer, s": max(answers_s),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("show", type=Path)
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--transcripts", choices=["use", "ignore"], default="use")
    arguments = parser.parse_args()
    context = multiprocessing.get_context("spawn")
    # Started before anything is loaded, because a child inherits its parent's peak.
    with context.Pool(1) as first, context.Pool(1) as second:
        show = load_show(arguments.show, Settings(transcripts=arguments.transcripts))
        short = first.apply(measure, [lengthened(show, 1)])
        long = second.apply(measure, [lengthened(show, arguments.times)])
    print(f"{platform.platform()}, {os.cpu_count()} cores")
    for figure, value in short.items():
        print(f"{figure:30}{value:10.2f}{long[figure]:10.2f}{long[figure] / max(value, 1e-9):8.1f} times")


if __name__ == "__main__":
    main()
