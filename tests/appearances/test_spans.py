import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facenamer.appearances.spans import covered_s, join_spans

GRID = np.arange(-5, 40)[:, None] + 0.5
SPANS = st.lists(st.tuples(st.integers(-5, 30), st.integers(1, 6), st.integers(0, 2)), max_size=8)


@given(SPANS)
def test_joined_spans_cover_what_the_spans_cover(spans):
    start, length, _ = np.array(spans, float).reshape(-1, 3).T
    starts, ends, stretch = join_spans(start, start + length)
    covered = ((start < GRID) & (start + length > GRID)).any(1)
    np.testing.assert_array_equal(((starts < GRID) & (ends > GRID)).sum(1), covered)
    assert (starts[1:] > ends[:-1]).all()
    assert ((starts[stretch] <= start) & (start + length <= ends[stretch])).all()


@given(SPANS)
def test_each_owners_overlaps_count_once(spans):
    start, length, owner = np.array(spans, int).reshape(-1, 3).T
    is_inside = (start < GRID) & (start + length > GRID)
    expected = [is_inside[:, owner == each].any(1).sum() for each in range(3)]
    assert covered_s(start * 1.0, start + length * 1.0, owner, 3).tolist() == expected
