"""Batched miSVM against scikit-learn's LinearSVC a character at a time, on the same bags and to the same objective.

usage: python benchmarks/mil.py [SHOW ...] [--c C ...] [--threads N] [--device auto|cpu|cuda|mps]

SHOW is a folder with subtitles, by default both shows of ../shared/data/kit. Both sides merge a track's repeats into
one weighted row, relabel by one rule, and stop when relabelling changes the objective by under 0.1%. miSVM is not
convex, so the two end in neighbouring optima, now one lower and now the other: the target is judged on all rows.
"""

import argparse
import platform
import sys
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from facenamer.episode import Hints
from facenamer.naming.mention_bags import scene_tracks
from facenamer.naming.mil import Bags, MiSvm
from facenamer.naming.mil.losses import MOST_ROUNDS
from facenamer.naming.mil.problem import build_problem
from facenamer.naming.svm import TOLERANCE
from facenamer.pipeline import load_show
from facenamer.settings import Settings
from facenamer.support.device import pick_device

TARGET = 2
REPEATS = 5
SAME_OBJECTIVE = 1.01
LIBLINEAR_TOLERANCE = 0.1  # LIBLINEAR's own default; scikit-learn's is stricter, and slower
KIT = Path(__file__).parents[2] / "shared/data/kit"


def plain_misvm(features: np.ndarray, positive_bags: list, negative_bags: list, c: float) -> float:
    """One character's miSVM with balanced classes, from the rows of each bag. Gives its final objective."""

    def count(bags: list) -> np.ndarray:
        return np.bincount(np.concatenate(bags), minlength=len(features))

    def costs(positive: np.ndarray) -> np.ndarray:
        weights = np.stack([positive, in_any - positive])
        return c * weights / weights.sum(axis=1, keepdims=True)

    candidates, in_any = count(positive_bags), count(positive_bags + negative_bags)
    cost = costs(candidates)
    for _ in range(MOST_ROUNDS):
        side, row = cost.nonzero()
        svm = LinearSVC(loss="hinge", tol=LIBLINEAR_TOLERANCE, max_iter=100_000, random_state=0)
        svm.fit(features[row], 1 - 2 * side, cost[side, row])
        score, size = features @ svm.coef_[0] + svm.intercept_[0], np.square(svm.coef_).sum() / 2
        hinges = np.stack([1 - score, 1 + score]).clip(min=0)
        solved = size + (cost * hinges).sum()
        cost = costs(np.where(score > 0, candidates, count([bag[[score[bag].argmax()]] for bag in positive_bags])))
        objective = size + (cost * hinges).sum()
        if abs(objective - solved) <= TOLERANCE * solved:
            break
    return float(objective)


def one_at_a_time(features: np.ndarray, members: list[np.ndarray], labels: np.ndarray, c: float) -> float:
    return sum(
        plain_misvm(features, *([members[bag] for bag in np.flatnonzero(column == sign)] for sign in (1, -1)), c)
        for column in labels.T
    )


def batched(bags: Bags, labels: torch.Tensor, c: float) -> float:
    learner = MiSvm(bags.features.shape[1], labels.shape[1], c, balanced=True).to(labels.device)
    learner.fit(bags, labels)
    return learner.objective(bags, labels).sum().item()


def compare(show: Path, cs: list[float], device: torch.device) -> Iterator[tuple[float, float, float]]:
    """Prints a row for each C, and gives its seconds on each side and the ratio of its objectives."""
    problem = build_problem(load_show(show, Settings(transcripts="ignore")), Hints(), scene_tracks, device)
    if problem is None:
        sys.exit(f"{show}: its subtitles give no positive bag")
    bags, labels = problem.bags, problem.labels[:, problem.labels.any(dim=0)]
    members = [rows[filled].cpu().numpy() for rows, filled in zip(bags.member, bags.filled, strict=True)]
    plain = (bags.features.cpu().double().numpy(), members, labels.cpu().numpy())
    print(f"\n{show.name}: {len(bags.features)} tracks, {len(bags)} bags, {labels.shape[1]} characters")
    print("     C  LinearSVC s  batched s  times as fast  LinearSVC objective  batched objective")
    for c in cs:
        sides = (partial(one_at_a_time, *plain, c), partial(batched, bags, labels, c))
        theirs, ours = (side() for side in sides)
        slow_s, fast_s = np.min([[timeit.timeit(side, number=1) for side in sides] for _ in range(REPEATS)], axis=0)
        print(f"{c:6g}  {slow_s:11.3f}  {fast_s:9.3f}  {slow_s / fast_s:13.1f}  {theirs:19.4f}  {ours:17.4f}")
        yield slow_s, fast_s, ours / theirs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shows", nargs="*", type=Path, default=[KIT / "bbt", KIT / "buffy"])
    parser.add_argument("--c", nargs="+", type=float, default=[0.3, 3.0, 30.0, 300.0])
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int, default=1, help="LinearSVC itself has only one")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    threadpool_limits(options.threads)
    device = pick_device(options.device)
    print(f"{platform.platform()}, {device}, {torch.get_num_threads()} threads, best of {REPEATS} runs")
    slow_s, fast_s, ratios = np.array([row for show in options.shows for row in compare(show, options.c, device)]).T
    speed, objective = slow_s.sum() / fast_s.sum(), ratios.mean()
    print(f"\nIn all: {speed:.1f} times as fast (target {TARGET}), at {objective:.3f} of LinearSVC's objective")
    return 0 if speed >= TARGET and objective <= SAME_OBJECTIVE else 1


if __name__ == "__main__":
    sys.exit(main())
