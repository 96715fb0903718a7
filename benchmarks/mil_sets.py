"""The multiple-instance learners on the classic data sets: MUSK1's optima, and cross-validated accuracy and AUC.

usage: python benchmarks/mil_sets.py [FOLDER]

FOLDER holds NAME.npz with `X` [instance, dim], `bag` [instance] and `y` [bag]; by default ../shared/data/mil.
Features are z-scored, and C is 10 throughout: nothing is tuned.
"""

import pkgutil
import sys
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from facenamer.naming.mil import Bags
from facenamer.settings.parts import built_in, built_in_names

LOSSES = {name: pkgutil.resolve_name(built_in("loss", name).target) for name in built_in_names("loss")}

C = 10.0
FOLDS = 10
SETS = ("musk1", "musk2", "elephant", "fox", "tiger")
LEARNERS = ("nsk", "smil", "stmil", "misvm", "sisl")  # one-vs-all needs several classes
MUSK1_OPTIMA = {"nsk": 2.22666, "smil": 1.04253}  # found with the misvm package


def load_set(path: Path) -> tuple[Bags, torch.Tensor]:
    data = np.load(path)
    x = data["X"].astype(np.float64)
    features = torch.from_numpy((x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-9)).float()
    members = [torch.from_numpy(np.flatnonzero(data["bag"] == bag)) for bag in range(len(data["y"]))]
    return Bags.indexed(features, members), torch.from_numpy(np.where(data["y"] > 0, 1, -1))


def objective(loss: str, bags: Bags, labels: torch.Tensor) -> float:
    learner = LOSSES[loss](bags.features.shape[1], c=C)
    learner.fit(bags, labels, tolerance=1e-4)
    return learner.objective(bags, labels).item()


def cross_validate(loss: str, bags: Bags, labels: torch.Tensor) -> tuple[float, float]:
    """Accuracy and AUC, each the mean over folds. The folds train at once, as classes blind to their own bags."""
    tests = [test for _, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(labels, labels)]
    training = labels[:, None].repeat(1, FOLDS)
    for fold, test in enumerate(tests):
        training[test, fold] = 0
    learner = LOSSES[loss](bags.features.shape[1], FOLDS, C, balanced=True)
    learner.fit(bags, training)
    score, is_positive = learner(bags).detach().numpy(), labels.numpy() > 0
    pairs = [(is_positive[test], score[test, fold]) for fold, test in enumerate(tests)]
    return np.mean([np.mean(true == (f > 0)) for true, f in pairs]), np.mean([roc_auc_score(*pair) for pair in pairs])


def main(folder: str | Path = Path(__file__).parents[2] / "shared/data/mil") -> int:
    sets = {name: load_set(Path(folder) / f"{name}.npz") for name in SETS}
    errors = []
    for loss, optimum in MUSK1_OPTIMA.items():
        found = objective(loss, *sets["musk1"])
        errors.append(abs(found / optimum - 1))
        print(f"MUSK1 {loss}: objective {found:.5f}, reference {optimum}, {errors[-1]:.3%} apart")
    print(f"\n| Accuracy / AUC | {' | '.join(LEARNERS)} |\n|{'---|' * (len(LEARNERS) + 1)}")
    for name, data in sets.items():
        cells = ("{:.2f} / {:.2f}".format(*cross_validate(loss, *data)) for loss in LEARNERS)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return int(max(errors) > 1e-3)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
