"""Which tracks are faces."""

import numpy as np

from facenamer.footage import Bools, Floats, Ints

SURE_FOR_S = 0.28  # over two frames at 8 a second


def are_faces(track: Ints, is_sure: Bools, shown_s: Floats, count: int) -> Bools:
    """[track]: the detector was sure of its faces [face] for more than a moment.

    A track's length says little, since a thing that looks a bit like a face does so for as long as it is in view.
    """
    return np.bincount(track, is_sure * shown_s, count) >= SURE_FOR_S
