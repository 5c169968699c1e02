import json

import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inputs import make, seeds
from numpy.testing import assert_allclose, assert_array_equal
from record_r import ANSWERS

import covey as cv

R = json.loads(ANSWERS.read_text())


@given(
    st.sampled_from(["normal", "blobs", "outliers", "offset", "duplicates"]),
    st.integers(2, 70),
    st.integers(2, 9),
    seeds,
)
def test_diana_equals_the_naive_version(shape, n, d, seed):
    X = make(shape, n, d, seed)
    expected = naive.diana(naive.distances(X))
    for tree in (cv.diana(X, "euclidean"), cv.diana(cv.pdist(X))):
        assert_allclose(cv.squareform(tree.cophenetic()), expected, rtol=1e-12)


@pytest.mark.parametrize("case", R["diana"])
def test_diana_equals_r(case):
    tree = cv.diana(case["X"], case["metric"])
    assert_allclose(tree.cophenetic(), case["cophenetic"], rtol=1e-12)
    assert tree.coefficient == pytest.approx(case["coefficient"])


def test_diana_peels_lopsided_data():
    assert_array_equal(
        cv.diana(np.diag(1.02 ** np.arange(600)), "cityblock").sizes, np.arange(2, 601)
    )
    assert not cv.diana(np.ones((5000, 2))).heights.any()
    x = np.r_[make("normal", 50, 1), [[1e18]]]
    assert_array_equal(cv.diana(x).heights[:-1], cv.diana(x[:-1]).heights)


@given(st.integers(1, 200), st.integers(1, 9), seeds)
def test_mona_equals_the_naive_version(n, d, seed):
    B = make("blobs", n, d, seed) > 0
    result = cv.mona(B)
    assert list(result.splits) == naive.mona(B)
    assert cv.adjusted_rand(result.labels, B @ 2 ** np.arange(d)) == 1
    assert_array_equal(result.predict(B), result.labels)
    assert_array_equal(result.tree.cut(height=0), result.labels)


# R fills gaps wrongly at times, so only its complete tables are a standard.
@pytest.mark.parametrize("case", [case for case in R["mona"] if np.min(case["B"]) >= 0])
def test_mona_equals_r(case):
    result = cv.mona(case["B"])
    banner = list(zip(case["columns"], case["steps"], strict=True))
    assert sorted((split.column + 1, split.step) for split in result.splits) == sorted(
        pair for pair in banner if pair[1]
    )
    for step in range(1, max(case["steps"]) + 1):
        groups = np.cumsum([0, *(0 < later <= step for later in case["steps"])])
        ours = result.tree.cut(height=max(case["steps"]) - step)
        assert cv.adjusted_rand(ours[np.array(case["order"]) - 1], groups) == 1


def test_mona_fills_a_gap_from_the_identical_column():
    rows = [[int(bit) for bit in row] for row in "011 011 111 100 100 000 100".split()]
    result = cv.mona([*rows, [0, 1, None]])
    assert result.labels[-1] == result.labels[0]


@given(st.integers(12, 60), st.booleans(), seeds)
def test_mona_fills_gaps_from_a_copy_or_its_opposite(n, opposite, seed):
    B = (make("normal", n, 4, seed) > 0).astype(float)
    B[:2, 0], B[2:4, 0] = 0, 1
    B[:4, 1:3] = [[0], [1], [0], [1]]
    B[:, 3] = B[:, 0] != opposite
    holed = B.copy()
    holed[-3:, 3] = np.nan
    assert_array_equal(cv.mona(holed).labels, cv.mona(B).labels)


def test_mona_on_words_and_constant_columns():
    frame = pd.DataFrame(
        {"same": 1, "flies": ["yes", "no", "Yes", None], "swims": [False, True, False, True]}
    )
    result = cv.mona(frame)
    assert result.rules() == "flies = no: cluster 1 (2 rows)\nflies = yes: cluster 0 (2 rows)"
    assert result.predict(frame[["swims", "flies", "same"]]).tolist() == [0, 1, 0, 1]
    with pytest.raises(ValueError, match="row 0 has 'maybe' in column 'flies'"):
        result.predict(frame.assign(flies="maybe"))
    with pytest.raises(ValueError, match="column 0 has 3 values"):
        cv.mona([[0], [1], [2]])
