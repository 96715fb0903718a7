import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import normalized_mutual_info_score

from facenamer.evaluation import metrics


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 5)), min_size=1, max_size=30))
def test_nmi_agrees_with_scikit_learn(pairs):
    left, right = np.array(pairs).T
    is_trivial = len(set(pairs)) == 1  # no information either way, which scikit-learn calls 1
    expected = 0 if is_trivial else normalized_mutual_info_score(left, right)
    assert metrics.normalized_mutual_information(left, right) == pytest.approx(expected, abs=1e-9)


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([0.0, 0.3, 0.35, 0.9, 1.0])), min_size=1, max_size=30))
def test_average_precision_is_the_mean_precision_at_each_faces_confidence(faces):
    right, confidence = map(np.array, zip(*faces, strict=True))
    curve = metrics.refusal_curve(right, confidence)
    assert curve.average_precision == pytest.approx(np.mean([right[confidence >= c].mean() for c in confidence]))
    assert (curve.recall[-1], curve.precision[-1]) == pytest.approx((1, right.mean()))


def test_calibration_error_sums_the_gap_of_each_bin():
    right, confidence = np.array([True, False, True, False]), np.array([1.0, 0.9, 0.25, 0.25])
    assert metrics.calibration_error(right, confidence) == pytest.approx((0.9 + 0.5) / 4)
