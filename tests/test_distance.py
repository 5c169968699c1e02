import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inputs import make, seeds
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance

import covey as cv

METRICS = "euclidean sqeuclidean cityblock chebyshev minkowski canberra".split()
METRICS += "cosine correlation hamming jaccard".split()


@pytest.mark.parametrize(
    ("metric", "expected"), [("manhattan", 11), ("euclidean", 8.0623), ("chebyshev", 7)]
)
def test_five(metric, expected):
    assert cv.squareform(cv.pdist(cv.datasets.load("five"), metric))[1, 2] == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("metric", METRICS)
@given(
    st.integers(2, 150),
    st.sampled_from([2, 3, 8, 17, 300]),
    st.sampled_from("fd"),
    st.sampled_from([0.5, 1, 3, 4.7]),
    seeds,
)
def test_agrees_with_scipy(metric, n, d, dtype, p, seed):
    X = make("grid" if metric in ("hamming", "jaccard") else "normal", n, d, seed).astype(dtype)
    options = {"p": p} if metric == "minkowski" else {}
    exact = X != 0 if metric == "jaccard" else X.astype(float)
    tolerance = {"rtol": 1e-11, "atol": 1e-14} if dtype == "d" else {"rtol": 3e-5, "atol": 1e-6}
    D = cv.pdist(X, metric, **options)
    assert D.dtype == dtype
    assert_allclose(D, distance.pdist(exact, metric, **options), **tolerance)
    rows = n // 3 + 1
    assert_array_equal(
        cv.cdist(X[:rows], X, metric, **options)[:, rows:], cv.squareform(D)[:rows, rows:]
    )
    assert_array_equal(
        cv.cdist(X, X[:3], metric, **options), cv.cdist(X[:3], X, metric, **options).T
    )


def test_blocks_of_a_large_cdist():
    A, B = make("normal", 1100, 40), make("normal", 1300, 40, 1)
    assert_allclose(cv.cdist(A, B), distance.cdist(A, B), rtol=1e-12)


def test_angles_are_accurate_at_both_ends():
    D = cv.cdist([[1, 0]], [[1, 1e-12], [0, 2], [-1, 1e-12], [-3, 0], [5, 0]], "angular")
    assert_allclose(D[0], [1e-12, np.pi / 2, np.pi - 1e-12, np.pi, 0], rtol=1e-14)


def test_no_cancellation_or_wrap_around():
    assert cv.pdist([[1e9], [1e9 + 1]]) == 1
    assert cv.pdist(np.uint8([[0], [16]])) == 16
    assert cv.pdist([[0, 0], [1e200, 1e-200]], "minkowski", p=40) == pytest.approx(1e200)
    X = make("offset", 20, 9)
    assert_allclose(cv.pdist(X, "correlation"), distance.pdist(X - 1e9, "correlation"), rtol=1e-12)
    long = np.full((2, 1_000_000), [[0], [0.1]], np.float32)
    assert cv.pdist(long) == pytest.approx(100, rel=1e-4)


@pytest.mark.parametrize(
    ("X", "metric", "message"),
    [
        ([[0], [1e200]], "euclidean", "overflow"),
        (np.float32([[0], [1e30]]), "euclidean", "overflow float32"),
        ([[0], [1e-200]], "euclidean", "underflow"),
        (np.array([[2**60], [2**60 + 1]]), "euclidean", "exact only"),
        ([[1, 2], [3, 3]], "correlation", "row 1 is constant"),
        ([[1, 2], [0, 0]], "cosine", "row 1 is all zeros"),
        ([[1, 2], [3, np.nan]], "cityblock", "NaN at row 1, column 1"),
        ([[1, np.inf], [3, 4]], "hamming", "inf at row 0, column 1"),
        ([[1, 2], [3]], "euclidean", "ragged: row 1"),
        ([[1, 2], [3, "x"]], "euclidean", "text 'x' at row 1, column 1.*gower"),
        (np.empty((0, 3)), "euclidean", "empty"),
        ([[1, 2]], "euclid", "metric must be one of"),
    ],
)
def test_bad_input(X, metric, message):
    with pytest.raises(ValueError, match=message):
        cv.pdist(X, metric)


def test_out():
    X, out = make("normal", 4, 3), np.empty(6)
    assert cv.pdist(X, out=out) is out
    assert_array_equal(out, cv.pdist(X))
    for bad in (np.empty(5), np.empty(12)[::2], X.ravel()[:6]):
        with pytest.raises(ValueError, match="out must"):
            cv.pdist(X, out=bad)


@pytest.mark.parametrize("dtype", "fd")
def test_mapped_read_only_input_is_not_copied(tmp_path, dtype):
    np.save(tmp_path / "X.npy", make("normal", 40, 20_000).astype(dtype))
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    tracemalloc.start()
    cv.pdist(X), cv.linkage(X), cv.kmeans(X, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 10


@given(st.integers(1, 80), seeds)
def test_squareform(n, seed):
    D = distance.pdist(make("normal", n, 2, seed))
    assert_array_equal(cv.squareform(D), distance.squareform(D))
    assert_array_equal(cv.squareform(cv.squareform(D)), D)


def test_impossible_length():
    with pytest.raises(ValueError, match="4 is no such length"):
        cv.squareform([1, 2, 3, 4])


def test_standardize():
    X = make("offset", 3000, 3)
    X[:, 1] = 0.1
    small = X[:, ::2] - 1e9
    low, middle, high = np.percentile(small, [25, 50, 75], axis=0)
    for method, expected in [
        ("zscore", (small - small.mean(0)) / small.std(0)),
        ("range", (small - small.min(0)) / np.ptp(small, axis=0)),
        ("robust", (small - middle) / (high - low)),
    ]:
        scaled = cv.standardize(X, method)
        assert_allclose(scaled[:, ::2], expected, atol=1e-6)
        assert not scaled[:, 1].any()


def test_similarity():
    assert cv.similarity_to_distance([[1 + 1e-16, -1], [-1, 1]]).tolist() == [[0, 2], [2, 0]]
    with pytest.raises(ValueError, match="row 0, column 1"):
        cv.similarity_to_distance([[1, 2], [2, 1]])


@pytest.mark.parametrize("method", ["zscore", "range", "robust"])
def test_a_spread_within_rounding_is_no_spread(method):
    X = np.c_[[0.3, 0.1 + 0.2] * 2, 2.0**52 + np.arange(4), 1e-200 * np.arange(4), np.arange(4)]
    scaled = cv.standardize(X, method)
    assert not scaled[:, 0].any()
    assert_allclose(scaled[:, 2], scaled[:, 3])
    assert np.ptp(scaled[:, 1]) >= 1


def test_rounding_makes_no_range_and_no_direction():
    assert cv.pdist([[0.3, 1], [0.1 + 0.2, 1]], "gower").tolist() == [0]
    with pytest.raises(ValueError, match="row 0 is constant"):
        cv.pdist([[0.3, 0.1 + 0.2, 0.3], [1, 2, 3]], "correlation")


def test_long_rows_are_measured_in_pieces():
    X = make("normal", 150, 4000)
    expected = distance.pdist(X, "minkowski", p=3)
    assert_allclose(cv.pdist(X, "minkowski", p=3), expected)
    assert_allclose(cv.cdist(X, X, "minkowski", p=3), distance.squareform(expected))


@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_one_query_at_extreme_magnitudes(scale):
    with pytest.raises(ValueError, match="flow"):
        cv.cdist(np.zeros((1, 3)), make("blobs", 40, 3) * scale)
