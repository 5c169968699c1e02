import naive
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inputs import SHAPES, make, seeds, shapes
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy

import covey as cv

METHODS = ("single", "complete", "average", "weighted", "centroid", "median", "ward")
every_method = pytest.mark.parametrize("method", METHODS)


@pytest.mark.parametrize(
    ("method", "heights"),
    [
        ("single", [4, 8, 8.0623, 9.8489]),
        ("complete", [4, 8, 9.8489, 21.5407]),
        ("average", [4, 8, 9.8489, 15.8660]),
        ("centroid", [4, 8, 9, 15.5242]),
        ("ward", [4, 8, 10.3923, 24.0499]),
    ],
)
def test_five(method, heights):
    assert_allclose(cv.linkage(cv.datasets.load("five"), method).heights, heights, atol=1e-4)


def test_textbook_matrix():
    D = [2, 6, 10, 9, 5, 9, 8, 4, 5, 3]
    assert np.asarray(cv.linkage(D, "single")).tolist() == [
        [0, 1, 2, 2],
        [3, 4, 3, 2],
        [2, 6, 4, 3],
        [5, 7, 5, 5],
    ]
    assert cv.linkage(np.array(D), "complete", "euclidean").heights.tolist() == [2, 3, 5, 10]
    assert_allclose(cv.linkage(D, "average").heights, [2, 3, 4.5, 7.8333], atol=1e-4)


def test_8ox(outside):
    table = cv.read_table(outside / "lecture/data8OX.txt")
    assert_allclose(cv.linkage(table, "single").heights[-3:], [6.9282, 9.9499, 10.3923], atol=1e-4)
    assert_allclose(cv.linkage(table).heights[-3:], [20.2080, 23.1790, 33.8933], atol=1e-4)


@every_method
@settings(max_examples=settings().max_examples // 2)
@given(
    shapes,
    st.sampled_from([2, 5, 40, 230, 330]),
    st.sampled_from([1, 2, 3, 9, 20]),
    st.booleans(),
    st.booleans(),
    seeds,
)
def test_every_merge_is_a_cheapest_one(method, shape, n, d, weighted, from_matrix, seed):
    X = make(shape, n, d, seed)
    weights = np.random.default_rng(seed).integers(1, 9, n) / 2 if weighted else None
    source = cv.pdist(X) if from_matrix else X
    untouched = source.copy()
    tree = cv.linkage(source, method, None if from_matrix else "euclidean", sample_weight=weights)
    naive.replay(tree, naive.distances(X), method, weights)
    assert_array_equal(source, untouched)


@every_method
@pytest.mark.parametrize(
    ("shape", "d"),
    [("blobs", 2), ("normal", 10), ("blobs", 40), ("sorted", 3), ("chain", 2), ("outliers", 4)],
)
def test_agrees_with_scipy(method, shape, d):
    X = make(shape, 2100, d)
    ours, theirs = np.asarray(cv.linkage(X, method)), hierarchy.linkage(X, method)
    assert_allclose(ours[:, 2], theirs[:, 2], rtol=1e-8)
    assert_array_equal(ours[:, [0, 1, 3]], theirs[:, [0, 1, 3]])


@pytest.mark.parametrize("method", ["average", "complete", "weighted"])
def test_ties_and_weights_where_the_matrix_comes_late(method):
    X = np.argwhere(np.ones((46, 45))) + 1e9
    weights = np.arange(len(X)) % 3 + 1
    naive.replay(cv.linkage(X, method, sample_weight=weights), naive.distances(X), method, weights)


@pytest.mark.parametrize("shape", ["grid", "chain", "outliers", "offset"])
def test_ties_and_weights_in_wards_rounds(shape):
    X, weights = make(shape, 1100, 3), np.arange(1100) % 3 + 1
    naive.replay(cv.linkage(X, sample_weight=weights), naive.distances(X), "ward", weights)


@pytest.mark.parametrize("method", ["average", "complete", "weighted", "ward"])
@pytest.mark.parametrize("shape", ["grid", "chain", "normal", "sorted"])
def test_ties_and_weights_in_rounds_on_a_matrix(method, shape):
    X, weights = make(shape, 1300, 6), np.arange(1300) % 3 + 1
    tree = cv.linkage(cv.pdist(X), method, sample_weight=weights)
    naive.replay(tree, naive.distances(X), method, weights)
    assert_array_equal(tree, cv.linkage(cv.pdist(X), method, sample_weight=weights, threads=1))


@pytest.mark.parametrize("method", ["single", "ward", "centroid", "average"])
def test_agrees_with_fastcluster_at_20000_rows(method):
    fastcluster = pytest.importorskip("fastcluster")
    X = make("blobs", 20_000, 4)
    theirs = (fastcluster.linkage if method == "average" else fastcluster.linkage_vector)(X, method)
    assert_allclose(cv.linkage(X, method).heights, theirs[:, 2], rtol=1e-8)


@pytest.mark.parametrize("method", ["single", "average"])
@pytest.mark.parametrize(
    "metric", ["cityblock", "cosine", "correlation", "sqeuclidean", "hamming", "angular", "gower"]
)
@pytest.mark.parametrize("dtype", "fd")
def test_other_metrics(method, metric, dtype):
    X = make("grid" if metric == "hamming" else "duplicates", 300, 6).astype(dtype)
    naive.replay(
        cv.linkage(X, method, metric),
        cv.squareform(cv.pdist(X, metric)),
        method,
        rtol=1e-4 if dtype == "f" else 1e-9,
    )


@pytest.mark.parametrize("size", [(33, 2), (2500, 400), (1100, 4000)], ids=str)
def test_single_linkage_in_and_beyond_the_cache(size):
    X = make("normal", *size)
    theirs = hierarchy.single(cv.pdist(X, "cityblock"))
    assert_allclose(cv.linkage(X, "single", "cityblock"), theirs)


def test_single_linkage_names_rows_that_cannot_be_compared():
    X = make("normal", 50, 2)
    X[7, 0] = X[30, 1] = np.nan
    with pytest.raises(ValueError, match=r"rows (7 and 30|30 and 7) have no column"):
        cv.linkage(X, "single", "gower")


@pytest.mark.parametrize("method", [*METHODS, "genie"])
def test_a_weight_is_a_repeat(method):
    X, weights = make("blobs", 400, 3), np.arange(400) % 4 + 1
    repeated = cv.linkage(np.repeat(X, weights, axis=0), method)
    assert_allclose(cv.linkage(X, method, sample_weight=weights).heights, repeated.heights[-399:])


@pytest.mark.parametrize("method", [*METHODS, "genie"])
def test_many_identical_rows(method):
    tree = cv.linkage(np.ones((100_000, 3)), method)
    assert not tree.heights.any()
    assert len(np.unique(tree.cut(5))) == 5


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("method", ["single", "ward", "median", "genie"])
def test_large_awkward_data_gives_a_valid_tree(shape, method):
    assert hierarchy.is_valid_linkage(np.asarray(cv.linkage(make(shape, 60_000, 2), method)))


@given(st.integers(3, 120), st.sampled_from([0, 0.1, 0.3, 0.5, 1]), seeds)
def test_genie(n, threshold, seed):
    X = make("blobs", n, 2, seed)
    tree = cv.linkage(X, "genie", "euclidean", gini_threshold=threshold)
    assert (np.diff(tree.heights) >= 0).all()
    for k in (2, n // 3 + 1):
        assert cv.adjusted_rand(tree.cut(k), naive.genie(naive.distances(X), threshold, k)) == 1


@pytest.mark.parametrize("name", ["atom", "chainlink", "lsun", "jain", "flame", "s1"])
def test_genie_finds_shapes(outside, name):
    X, labels = (
        np.loadtxt(outside / f"benchmark/{name}.{part}.gz") for part in ("data", "labels0")
    )
    k = len(np.unique(labels))
    assert cv.adjusted_rand(cv.linkage(X, "genie").cut(k), labels) > (
        0.985 if name == "s1" else 0.995
    )
    rival = cv.linkage(X, "single").cut(k) if name == "s1" else cv.kmeans(X, k)
    assert cv.adjusted_rand(rival, labels) < 0.5


def test_square_matrices():
    D = naive.distances(np.array([[0], [1], [3], [7]]))
    with pytest.raises(ValueError, match=r"ambiguous.*precomputed.*euclidean"):
        cv.linkage(D)
    D[0, 1] += 1e-15
    assert_allclose(cv.linkage(D, "single", "precomputed").heights, [1, 2, 4])
    D[0, 1] += 0.1
    with pytest.raises(ValueError, match="not symmetric: row 0, column 1"):
        cv.linkage(D, "single", "precomputed")


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1, -2, 3], "single"), {}, "row 0, column 2 is negative"),
        (([1, 2, np.nan], "single"), {}, "row 1, column 2 is NaN"),
        (([1, 2], "single"), {}, "no such length"),
        (([], "single"), {}, "empty"),
        (([1e200, 1, 1e200], "ward"), {}, "overflow"),
        (([[1, 2], [3, 5]], "ward", "cosine"), {}, "need the euclidean metric"),
        (([[1], [2]],), {"sample_weight": [1, 0]}, "row 1.*positive"),
        (([[1], [2]],), {"sample_weight": [1]}, "1 entries for 2 rows"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        cv.linkage(*arguments, **options)


@pytest.mark.parametrize("n", [700, 4500])
def test_ward_with_hubs(n):
    X = make("normal", n, 48)
    X *= np.linspace(1, 3, n)[:, None] / np.linalg.norm(X, axis=1, keepdims=True)
    assert_allclose(cv.linkage(X).heights, hierarchy.linkage(X, "ward")[:, 2], rtol=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [700, 5000], ids=["scanned", "on the tree"])
def test_single_linkage_on_points_and_on_their_distances(shape, n):
    X = make(shape, n, 3)
    assert_allclose(cv.linkage(X, "single").heights, cv.linkage(cv.pdist(X), "single").heights)


def test_distances_that_went_through_float32_are_still_ambiguous():
    D = (1 - np.corrcoef(make("normal", 30, 9).astype("f"), dtype="f")).astype(float)
    with pytest.raises(ValueError, match="ambiguous"):
        cv.linkage(D, "average")


LINE = naive.distances(np.array([[0], [1], [3], [7]]))
TRIANGLES = {
    "lower": np.tril(LINE),
    "upper": np.triu(LINE),
    "blank above": np.where(np.tri(4), LINE, np.nan),
    "blank below and on the diagonal": np.where(np.tri(4), np.nan, LINE),
}


@pytest.mark.parametrize("D", TRIANGLES.values(), ids=TRIANGLES)
@pytest.mark.parametrize("form", [np.array, lambda D: pd.DataFrame(D, list("abcd"), list("abcd"))])
def test_one_triangle_of_distances(D, form):
    assert cv.linkage(form(D), "single", "precomputed").heights.tolist() == [1, 2, 4]


@pytest.mark.parametrize("D", [LINE, *TRIANGLES.values()], ids=["whole", *TRIANGLES])
@pytest.mark.parametrize(
    "call",
    [
        cv.linkage,
        cv.diana,
        cv.choose_k,
        cv.som,
        lambda D: cv.silhouette(D, [0, 0, 1, 1]),
        *(lambda D, fit=fit: fit(D, 2) for fit in (cv.kmeans, cv.isodata, cv.lbg)),
        *(
            getattr(cv.estimators, name)(2).fit
            for name in ("KMeans", "AgglomerativeClustering", "DivisiveClustering")
        ),
    ],
)
def test_distances_are_not_taken_for_observations(D, call):
    with pytest.raises(ValueError, match=r"ambiguous.*precomputed"):
        call(D)


@pytest.mark.parametrize("condensed", [False, True])
def test_a_negative_within_rounding_is_zero(condensed):
    D = naive.distances(np.array([[0], [0], [1], [3]]))
    D[0, 1] = D[1, 0] = -2e-16
    D = D[np.triu_indices(4, 1)] if condensed else D
    for method in METHODS:
        assert cv.linkage(D, method, "precomputed").heights[0] == 0
    assert cv.diana(D, "precomputed").heights[0] == 0
    assert cv.silhouette(D, [0, 0, 1, 1], "precomputed") <= 1
