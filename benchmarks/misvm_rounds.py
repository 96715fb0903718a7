"""What miSVM's rounds do to its labels, beside a sparser start and the true labels.

usage: python benchmarks/misvm_rounds.py SHOW TRUTH [key=value ...]
"""

import sys
from pathlib import Path

import torch

from facenamer.cli.arguments import settings_from, split_arguments
from facenamer.episode import Hints
from facenamer.labels import read_labels
from facenamer.naming.mil.labelling import label_tracks, mine
from facenamer.naming.mil.namer import instance_scores, make_learner
from facenamer.naming.mil.problem import build_problem
from facenamer.naming.svm import balanced_hinges, fit_svms
from facenamer.pipeline import load_show


def main() -> None:
    (folder, truth), keys = split_arguments(sys.argv[1:])
    settings = settings_from({"loss": "misvm", "transcripts": "ignore", **keys})
    show = load_show(folder, settings)
    problem = build_problem(show, Hints(), settings.part("bagging").function(), torch.device("cpu"))
    names = read_labels(Path(truth), show)
    is_true = torch.tensor([[names.get(row) == name for row in range(show.track_count)] for name in show.names])
    has_truth = is_true.any(dim=0)
    positive_bags = problem.bags.chosen(problem.labels > 0)
    candidates = positive_bags.count()
    negative = problem.bags.chosen(problem.labels < 0).count()

    def report(title: str, objective: torch.Tensor, score: torch.Tensor, positive: torch.Tensor) -> None:
        given = label_tracks(problem, score, settings).argmax(dim=1)
        accuracy = is_true.gather(0, given[None])[0, has_truth].float().mean()
        taken = positive.sum() / candidates.sum()
        right = (positive * is_true).sum() / positive.sum()
        print(f"| {title} | {objective.sum():.1f} | {accuracy:.3f} | {taken:.2f} | {right:.2f} |")

    print("| Labels | Objective | Accuracy | Tracks of positive bags taken as positive | Of those, the character's |")
    print("|---|---|---|---|---|")
    learner = make_learner(problem, settings)
    for number, objective in enumerate(learner.rounds(problem.bags, problem.labels), start=1):
        if number in (1, 2, 5) or learner.settled.all():
            score = instance_scores(learner, problem)
            report(f"After round {number}", objective, score, learner.positives(positive_bags, score, candidates))

    # The same rounds, from a start that takes only the tracks that round 1 scores highest.
    learner = make_learner(problem, settings)
    next(learner.rounds(problem.bags, problem.labels))
    best, _ = mine(problem, instance_scores(learner, problem), settings.mil_threshold)
    start = candidates * best
    svms = fit_svms(problem.bags.features, balanced_hinges(start, negative + candidates - start, settings.mil_c))
    learner.load_state_dict({"weight": svms.weight, "bias": svms.bias}, strict=False)
    learner.settled.zero_()
    *_, objective = learner.rounds(problem.bags, problem.labels)
    score = instance_scores(learner, problem)
    report("Settled, from a sparse start", objective, score, learner.positives(positive_bags, score, candidates))

    true_positive = candidates * is_true
    hinges = balanced_hinges(true_positive, negative + candidates - true_positive, settings.mil_c)
    svms = fit_svms(problem.bags.features, hinges)
    score = svms.scores(problem.bags.features).T
    report("The true ones", svms.objective(problem.bags.features, hinges), score, true_positive)


if __name__ == "__main__":
    main()
