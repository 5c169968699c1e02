"""Faults that one function is known for, tried on every other that could have them."""

import numpy as np
import pytest
from inputs import make
from numpy.testing import assert_allclose, assert_array_equal

import covey as cv

CLEAN = np.round(make("blobs", 40, 3) * 64) / 64
LABELS = np.arange(40) % 3
MAP = cv.som(CLEAN, (3, 3)).label_units(CLEAN, LABELS)

ON_NEW_ROWS = {
    "predict": cv.kmeans(CLEAN, 3).predict,
    "encode": cv.lbg(CLEAN, 4).encode,
    "transform": cv.Scaler.fit(CLEAN).transform,
    "units": MAP.predict,
    "hits": MAP.hits,
    "classify": MAP.classify,
    "quantization_error": MAP.quantization_error,
    "topographic_error": MAP.topographic_error,
    "fine_tune": lambda X: MAP.fine_tune(X, LABELS),
    "cdist from one row": lambda X: cv.cdist(CLEAN[:1], X),
}
WITH_A_METRIC = {
    "pdist": cv.pdist,
    "cdist": lambda X, metric: cv.cdist(CLEAN[:1], X, metric),
    "linkage": lambda X, metric: cv.linkage(X, "average", metric),
    "diana": cv.diana,
    "silhouette": lambda X, metric: cv.silhouette(X, LABELS, metric),
}
ON_A_SQUARE_MATRIX = {
    "linkage": lambda D: cv.linkage(D, "average", "precomputed").matrix,
    "diana": lambda D: cv.diana(D, "precomputed").matrix,
    "silhouette": lambda D: cv.silhouette(D, LABELS, "precomputed"),
    "optimal_order": lambda D: cv.linkage(CLEAN).optimal_order(D).matrix,
    "cophenetic_correlation": cv.linkage(CLEAN).cophenetic_correlation,
}


def every(calls):
    return pytest.mark.parametrize("call", calls.values(), ids=calls)


@every(ON_NEW_ROWS)
@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_bad_values_in_new_rows(call, value):
    X = CLEAN.copy()
    X[7, 2] = value
    with pytest.raises(ValueError, match="row 7, column 2"):
        call(X)


@pytest.mark.parametrize("call", [ON_NEW_ROWS["predict"], MAP.topographic_error])
@pytest.mark.parametrize(("value", "cause"), [(np.nan, "row 200039,"), (1e200, "overflow")])
def test_a_bad_value_at_the_end_of_many_new_rows(call, value, cause):
    X = np.tile(CLEAN, (5001, 1))
    X[-1, -1] = value
    with pytest.raises(ValueError, match=cause):
        call(X)


@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_one_query_at_extreme_magnitudes(scale):
    with pytest.raises(ValueError, match="flow"):
        cv.cdist(np.zeros((1, 3)), CLEAN * scale)


@every(WITH_A_METRIC)
@pytest.mark.parametrize(("metric", "value"), [("cosine", 0), ("angular", 0), ("correlation", 5)])
def test_a_row_without_direction(call, metric, value):
    X = CLEAN.copy()
    X[7] = value
    with pytest.raises(ValueError, match="row 7 is"):
        call(X, metric)


@every(ON_A_SQUARE_MATRIX)
def test_asymmetry_and_negative_distances(call):
    D = cv.squareform(cv.pdist(CLEAN))
    assert_allclose(call(D + 1e-15 * np.tri(40, k=-1)), call(D))
    with pytest.raises(ValueError, match="not symmetric"):
        call(D + np.tri(40, k=-1))
    with pytest.raises(ValueError, match="negative"):
        call(-D)


def test_fine_tuning_under_an_offset():
    shifted = cv.SOM(MAP.weights + 1e9).fine_tune(CLEAN + 1e9, LABELS)
    assert_allclose(shifted.weights - 1e9, MAP.fine_tune(CLEAN, LABELS).weights, atol=1e-4)


@pytest.mark.parametrize("fit", [cv.kmeans, cv.forgy, cv.isodata])
def test_more_clusters_than_distinct_rows(fit):
    with pytest.raises(ValueError, match="k is 4, but X has only 3 distinct rows"):
        fit(np.repeat(CLEAN[:3], 2000, axis=0), 4)


def test_a_deep_chain_is_saved_and_drawn(tmp_path):
    X = np.arange(20_000.0)[:, None] ** [2, 1]
    tree = cv.linkage(X, "single")
    cv.save(tree, tmp_path / "chain.npz")
    assert_array_equal(cv.load(tmp_path / "chain.npz"), tree)
    assert cv.plot.heatmap(X, 2, row_tree=tree).child_axes


def test_a_tree_made_by_hand_is_checked_before_use():
    tree = cv.Dendrogram(np.array([[0, 99, 1, 2.0]]))
    for use in (tree.to_newick, tree.leaves, tree.cophenetic, tree.plot, lambda: tree.cut(2)):
        with pytest.raises(ValueError, match="merges 99"):
            use()
