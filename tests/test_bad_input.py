"""Bad rows and bad distance matrices are refused by every function that takes them."""

import numpy as np
import pytest
from inputs import make
from numpy.testing import assert_allclose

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
