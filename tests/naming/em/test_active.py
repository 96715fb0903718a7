import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facenamer.naming.active import pick_questions


@given(st.integers(0, 2**31), st.integers(0, 3), st.integers(0, 15), st.sampled_from([0.2, 0.5, 1.0]))
def test_picks_follow_equation_5(seed, labelled_count, count, gamma):
    random = np.random.default_rng(seed)
    probability, descriptors = random.dirichlet(np.ones(3), 12), random.normal(5, 1, (12, 6))
    centred = descriptors - descriptors.mean(axis=0)
    labelled = list(range(labelled_count))

    def value(row):
        cosines = [
            centred[row] @ centred[other] / np.linalg.norm(centred[[row, other]], axis=1).prod() for other in labelled
        ]
        return gamma * probability[row].max() + (1 - gamma) * max(cosines, default=-1)

    picks = pick_questions(probability, descriptors, count, range(labelled_count), gamma)
    for _ in range(min(count, 12 - labelled_count)):
        labelled.append(min(set(range(12)) - set(labelled), key=value))
    assert picks.tolist() == labelled[labelled_count:]


def test_no_faces_give_no_questions():
    assert pick_questions(np.zeros((0, 3)), np.zeros((0, 8)), 5).tolist() == []
