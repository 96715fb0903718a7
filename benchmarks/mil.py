"""Batched miSVM against scikit-learn's LinearSVC a character at a time, on the same bags and to the same objective.

usage: python benchmarks/mil.py [SHOW] [--c C ...] [--device auto|cpu|cuda|mps]

SHOW is a folder with subtitles, by default ../shared/data/kit/bbt. Both sides merge a track's repeats into one
weighted row, relabel by one rule, and stop when relabelling changes the objective by under 0.1%.
"""

import argparse
import platform
import sys
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.svm import LinearSVC

from facenamer.device import pick_device
from facenamer.episode import Hints
from facenamer.naming.mil import Bags, MiSvm
from facenamer.naming.mil.losses import MOST_ROUNDS
from facenamer.naming.mil.problem import build_problem
from facenamer.naming.svm import TOLERANCE
from facenamer.pipeline import load_show
from facenamer.settings import Settings

TARGET = 2
SAME_OBJECTIVE = 0.01  # miSVM is not convex, so rounding can end the two sides in neighbouring optima
LIBLINEAR_TOLERANCE = 0.1  # LIBLINEAR's own default; scikit-learn's is stricter, and slower
KIT_BBT = Path(__file__).parents[2] / "shared/data/kit/bbt"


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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("show", nargs="?", type=Path, default=KIT_BBT)
    parser.add_argument("--c", nargs="+", type=float, default=[0.3, Settings().mil_c, 30.0, 300.0])
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    device = pick_device(options.device)
    problem = build_problem(load_show(options.show, Settings(transcripts="ignore")), Hints(), "scene", device)
    if problem is None:
        sys.exit(f"{options.show}: its subtitles give no positive bag")
    bags, labels = problem.bags, problem.labels[:, problem.labels.any(dim=0)]
    members = [rows[filled].cpu().numpy() for rows, filled in zip(bags.member, bags.filled, strict=True)]
    plain = (bags.features.cpu().double().numpy(), members, labels.cpu().numpy())
    print(f"{platform.platform()}, {device}, {torch.get_num_threads()} threads")
    print(f"{len(bags.features)} tracks, {len(bags)} bags, {labels.shape[1]} characters; best of 5 runs")
    print("     C  LinearSVC s  batched s  times as fast  LinearSVC objective  batched objective")
    met = True
    for c in options.c:
        sides = (partial(one_at_a_time, *plain, c), partial(batched, bags, labels, c))
        theirs, ours = (side() for side in sides)
        slow_s, fast_s = (min(timeit.repeat(side, number=1, repeat=5)) for side in sides)
        print(f"{c:6g}  {slow_s:11.3f}  {fast_s:9.3f}  {slow_s / fast_s:13.1f}  {theirs:19.4f}  {ours:17.4f}")
        met &= slow_s / fast_s >= TARGET and ours <= theirs * (1 + SAME_OBJECTIVE)
    print(f"Target, {TARGET} times as fast with an objective at most 1% higher: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
