"""EM's accuracy on ambiguously labelled faces, such as the Lost faces of Cour, Sapp and Taskar.

usage: python benchmarks/em_lost.py FILE.npz

The file holds X [face, dim], candidates [face, name] and y [face]. Settings are the defaults.
"""

import sys

import numpy as np

from facenamer.naming.em.candidates import resolve_candidates
from facenamer.settings import Settings

FOLDS = 10


def main(path: str) -> None:
    with np.load(path) as data:
        descriptors, candidates, truth = data["X"], data["candidates"], data["y"]
    fold = np.random.default_rng(0).permutation(len(truth)) % FOLDS
    print(f"a random candidate: {(1 / candidates.sum(axis=1)).mean():.3f}")
    for keys in ({"likelihood": "joint"}, {"em_iterations": 0}, {"likelihood": "naive_bayes"}, {"em_adapt_rounds": 10}):
        settings = Settings(**keys)
        resolved = resolve_candidates(descriptors, candidates, settings).argmax(axis=1) == truth
        held_out = [
            (resolve_candidates(descriptors, candidates & ~test[:, None], settings).argmax(axis=1) == truth)[
                test
            ].mean()
            for test in fold == np.arange(FOLDS)[:, None]
        ]
        print(
            f"{keys}: {resolved.mean():.3f} among its "
            f"candidates, {np.mean(held_out):.3f} ± {np.std(held_out):.3f} held out with none"
        )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
