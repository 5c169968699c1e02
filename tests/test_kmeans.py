import naive
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from inputs import make, seeds, separated, shapes
from numpy.testing import assert_allclose, assert_array_equal

import covey as cv

METHODS = ("lloyd", "macqueen", "hartigan", "exchange")
BEST_KNOWN = {
    "s1": (15, 8.917616e12),
    "s2": (15, 1.327911e13),
    "s4": (15, 1.570314e13),
    "a1": (20, 1.214626e10),
    "a3": (50, 2.893742e10),
    "unbalance": (8, 2.144921e11),
    "birch1": (100, 9.277286e13),
}


def assert_consistent(partition, X, k, weights=1):
    assert_array_equal(partition.labels, partition.predict(X))
    assert_array_equal(partition.sizes, np.bincount(partition.labels, minlength=k))
    assert partition.sizes.all()
    squares = ((X - partition.centers[partition.labels].astype(float)) ** 2).sum(axis=1)
    assert partition.sse == pytest.approx(
        (weights * squares).sum(), rel=1e-5 if X.dtype == "f" else 1e-10
    )


@pytest.mark.parametrize("method", METHODS)
def test_seven(method):
    X = cv.datasets.load("seven").data
    result = cv.kmeans(X, 2, method=method, init=X[[0, 3]])
    assert result.labels.tolist() == [0, 0, 1, 1, 1, 1, 1]
    assert_allclose(result.centers, [[1.25, 1.5], [3.9, 5.1]])
    assert result.sse == pytest.approx(8.525)
    assert result.converged


def test_k14_and_iris():
    table = cv.datasets.load("k14")
    assert cv.kmeans(table, 2).sse == pytest.approx(21.6667, abs=1e-4)
    assert cv.adjusted_rand(cv.kmeans(table, 2), table.target) == 1
    assert cv.kmeans(cv.datasets.load("iris"), 3).sse == pytest.approx(78.8514, abs=1e-4)


@pytest.mark.parametrize(
    ("digits", "sse", "best"),
    [
        ("12111 11111 11211 11111 11111 11111 22222 22222 22222", 1507.4895, 1507.4895),
        ("13111 11111 11311 22222 22222 12222 33333 33331 13333", 1319.0869, 1201.2071),
        ("32333 33333 33233 44444 44444 44444 22211 11111 11121", 1038.4900, 1026.2111),
    ],
)
def test_8ox(outside, digits, sse, best):
    X = cv.read_table(outside / "lecture/data8OX.txt").data
    labels = np.array([int(digit) - 1 for digit in digits.replace(" ", "")])
    k = labels.max() + 1
    result = cv.kmeans(X, k, init=[X[labels == c].mean(axis=0) for c in range(k)])
    assert_array_equal(result.labels, labels)
    assert result.sse == pytest.approx(sse, abs=1e-4)
    assert sum(cv.kmeans(X, k, seed=seed).sse < best * 1.002 for seed in range(20)) >= 19


@pytest.mark.parametrize("name", BEST_KNOWN)
def test_the_default_finds_the_best_known_error(outside, name):
    X, (k, best) = np.loadtxt(outside / f"benchmark/{name}.data.gz"), BEST_KNOWN[name]
    assert sum(cv.kmeans(X, k, seed=seed).sse < best * 1.002 for seed in range(20)) >= 19


@given(
    shapes,
    st.sampled_from([30, 500, 2001]),
    st.sampled_from([1, 2, 7, 33, 45]),
    st.sampled_from([1, 3, 14, 25, 70]),
    st.integers(0, 25),
    st.booleans(),
    seeds,
)
def test_lloyd_is_the_textbooks(shape, n, d, k, iterations, weighted, seed):
    assume(shape != "grid")  # a tie there can fall either way with the rounding of a mean
    X, random = make(shape, n, d, seed), np.random.default_rng(seed)
    weights = random.integers(4, size=n).astype(float) if weighted else None
    start = random.permutation(np.unique(X, axis=0))[:k]
    shift = 1e9 * (shape == "offset")
    assume(not shift or d > 1)
    expected = naive.lloyd(X - shift, start - shift, iterations, weights)
    assume(expected is not None)
    result = cv.kmeans(X, len(start), init=start, max_iter=iterations, sample_weight=weights)
    assert_array_equal(result.labels, expected[0])
    assert_allclose(result.centers, expected[1] + shift, rtol=1e-10, atol=1e-10)


@given(
    shapes,
    st.sampled_from([20, 300, 3000]),
    st.sampled_from([1, 3, 20]),
    st.sampled_from([1, 2, 6, 45]),
    st.sampled_from("fd"),
    st.sampled_from(METHODS[:3]),
    st.sampled_from([None, "k-means++", "forgy", "random-partition"]),
    st.sampled_from([0, 2, 300]),
    seeds,
)
def test_every_run_is_consistent(shape, n, d, k, dtype, method, init, max_iter, seed):
    X = make(shape, n, d, seed).astype(dtype)
    k = min(k, len(np.unique(X, axis=0)))
    assert_consistent(cv.kmeans(X, k, method=method, init=init, max_iter=max_iter, seed=seed), X, k)


@pytest.mark.parametrize("method", METHODS[1:])
@given(st.integers(8, 30), st.integers(2, 5), seeds)
def test_single_moves_are_the_textbooks(method, n, k, seed):
    X = make("normal", n, 3, seed)
    expected = naive.single_moves(X, naive.distances(X, X[:k]).argmin(axis=1), method)
    assert_array_equal(cv.kmeans(X, k, method=method, init=X[:k]).labels, expected)


def test_a_tie_goes_to_the_first_centre():
    X = np.argwhere(np.ones((40, 40))).astype(float)
    centers = X[(X % 4 == 0).all(axis=1)]
    assert_array_equal(
        cv.kmeans(X, 100, init=centers, max_iter=0).labels,
        naive.distances(X, centers).argmin(axis=1),
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_weight_is_a_repeat(method):
    X, weights = make("blobs", 200, 2) * 3, np.arange(200) % 3
    start = cv.kmeans(X, 7).centers
    result = cv.kmeans(X, 7, init=start, method=method, sample_weight=weights)
    assert_consistent(result, X, 7, weights)
    assert result.sse == pytest.approx(
        cv.kmeans(np.repeat(X, weights, axis=0), 7, init=start, method=method).sse,
        rel=1e-9 if method == "lloyd" else 1e-2,
    )


def test_float32_keeps_its_digits():
    X = np.float32([0, 1, 10, 11])[:, None] + np.float32(1e5)
    assert cv.kmeans(X, 2).sse == 1
    assert_consistent(cv.kmeans(X, 2), X, 2)
    many = np.repeat(np.float32([0.1, 255]), 200_000)
    assert sorted(cv.kmeans(many, 2, init=[1, 200]).centers.ravel()) == [np.float32(0.1), 255]


def test_an_outlier_that_passes_through_a_cell_leaves_no_trace():
    X = np.r_[make("normal", 400, 1), [[1e15], [3e15], [-1e15]]]
    result = cv.kmeans(X, 3, init=[0, 2.1e15, -2.2e15])
    assert_allclose(
        result.centers[:, 0], [X[result.labels == c].mean() for c in range(3)], rtol=1e-9
    )


def test_no_cluster_is_empty():
    assert cv.kmeans([0, 1, 10, 11], 3, init=[0, 10, 100]).sizes.all()
    assert cv.kmeans([4, 5, 0, 0, 4], 3, init=[1, 4, -2]).sse == 0


def test_restarts_and_seeds():
    X = make("normal", 500, 2)
    assert cv.forgy(X, 20, n_init=10).sse < cv.forgy(X, 20).sse
    assert cv.forgy(X, 20).sse == cv.forgy(X, 20).sse != cv.forgy(X, 20, seed=1).sse
    assert (
        len({cv.forgy(X, 20, seed=seed).sse for seed in (None, None, np.random.default_rng(0))})
        == 3
    )


@pytest.mark.parametrize(
    ("k", "options", "message"),
    [
        (0, {}, "k must be at least 1"),
        (4, {}, "k is 4, but X has only 3 distinct rows"),
        (4, {"init": "forgy"}, "k is 4, but X has only 3 distinct rows"),
        (9, {}, "k is 9, but X has only 3 distinct rows"),
        (3, {"sample_weight": [1, 1, 1, 1, 0]}, "k is 3, but X has only 2 distinct rows"),
        (2, {"init": [[0, 0], [1, 1]]}, r"init must have shape \(2, 1\)"),
        (2, {"init": [0, np.nan]}, "init has NaN at row 1"),
        (2, {"sample_weight": [1, 1, -1, 1, 1]}, "sample_weight is -1 at row 2"),
    ],
)
def test_bad_input(k, options, message):
    with pytest.raises(ValueError, match=message):
        cv.kmeans([0.1, 0.1, 0.1, 0.7, 3], k, **options)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("d", "k"), [(2, 150), (17, 40), (40, 8), (300, 130)])
def test_every_path_of_the_assigner_is_the_textbooks(d, k, weighted):
    X = make("normal", 400_000 // (d + 40), d)
    weights = np.arange(len(X)) % 3 + 0.5 if weighted else None
    labels, centers = naive.lloyd(X, X[:k], 6, weights)[:2]
    result = cv.kmeans(X, k, init=X[:k], max_iter=6, sample_weight=weights)
    assert_array_equal(result.labels, labels)
    assert_allclose(result.centers, centers, rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize("gap", [1e2, 1e5, 1e8, 1e12])
def test_detail_that_float32_would_lose(gap):
    groups, labels = separated(6, 6000, 2)
    X = groups + gap * (labels[:, None] % 2)
    assert cv.adjusted_rand(cv.kmeans(X, 6), labels) == 1


@pytest.mark.parametrize(
    ("d", "k", "error"), [(2, 50, 340.0625), (8, 30, 20043.48), (16, 100, 46359.52)]
)
def test_noise_is_quantized_as_well_as_by_bkmeans(d, k, error):
    """The errors are the means of ten runs of bkmeans 1.3."""
    X = make("normal", 5000, d)
    assert max(cv.kmeans(X, k, seed=seed).sse for seed in range(5)) < 1.003 * error


@pytest.mark.parametrize("method", ["lloyd", "macqueen", "hartigan", "exchange"])
@pytest.mark.parametrize("seed", range(6))
def test_rows_equal_but_for_rounding_converge(method, seed):
    X = np.repeat([[1.0, 2], [3, 0.7]], 100, axis=0) + 1e-15 * make("normal", 200, 2, seed)
    assert cv.kmeans(X, 5, method=method, init="forgy", seed=seed).converged


@pytest.mark.parametrize("fit", [cv.kmeans, cv.forgy, cv.isodata])
def test_more_clusters_than_distinct_rows(fit):
    with pytest.raises(ValueError, match="k is 4, but X has only 3 distinct rows"):
        fit(np.repeat(make("blobs", 3, 3), 2000, axis=0), 4)
