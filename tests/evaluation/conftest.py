import numpy as np
import pytest

from facenamer.episode import Naming
from facenamer.labels import read_labels
from facenamer.pipeline import load_show
from facenamer.run import Run
from facenamer.settings import Settings
from tests.synthetic import write_show


@pytest.fixture(scope="session")
def made_up(tmp_path_factory):
    """A run that is right but for every fifth track, which gets the next name; and its truth file."""
    home = tmp_path_factory.mktemp("evaluation")
    folder, truth = write_show(home, cast=("Alba", "Boris", "Chandra", "Dmitri"), transcripts=False)
    show = load_show(folder)
    names, rows = read_labels(truth, show), np.arange(show.track_count)
    given = (np.array([show.names.index(names[row]) for row in rows]) + (rows % 5 == 0)) % len(show.names)
    sureness = np.random.default_rng(0).uniform(0.3, 1, (len(rows), 1))
    probability = np.eye(len(show.names))[given] * sureness + (1 - sureness) / len(show.names)
    return Run(
        home / "run", Settings(input=folder, min_confidence=0), show, Naming(show.names, probability, given)
    ), truth
