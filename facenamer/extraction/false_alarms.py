"""Which tracks are faces."""

import numpy as np

from facenamer.footage import Bools, Floats, Ints

SURE_SIGHTINGS = 2


def are_faces(track: Ints, score: Floats, count: int, sure_score: float) -> Bools:
    """[track]: the detector was sure of it more than once."""
    return np.bincount(track, score >= sure_score, count) >= SURE_SIGHTINGS
