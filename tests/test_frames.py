import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import covey as cv

IRIS = cv.datasets.load("iris")
PANDAS = pd.DataFrame(IRIS.data, IRIS.names, IRIS.columns)
POLARS = pl.DataFrame(IRIS.data, list(IRIS.columns))
FITS = [
    lambda X: cv.kmeans(X, 3),
    lambda X: cv.som(X, 4),
    lambda X: cv.lbg(X, 4),
    lambda X: cv.isodata(X, 2),
    cv.choose_k,
]


@pytest.mark.parametrize(
    "frame", [PANDAS, POLARS, PANDAS.convert_dtypes()], ids=["pandas", "polars", "nullable"]
)
@pytest.mark.parametrize("fit", FITS)
def test_predict_goes_by_name(frame, fit):
    model = fit(frame)
    assert_array_equal(
        model.predict(frame[list(IRIS.columns[::-1])]), fit(IRIS.data).predict(IRIS.data)
    )
    with pytest.raises(ValueError, match=r"lacks the columns \[sepal length\]"):
        model.predict(frame[list(IRIS.columns[1:])])


def test_names_reach_the_results():
    scaled = cv.standardize(PANDAS)
    assert cv.linkage(scaled).names == cv.kmeans(scaled, 2).names == IRIS.names
    assert "'setosa 1':" in cv.diana(scaled).to_newick()
    assert cv.linkage(PANDAS.reset_index(drop=True)).names is None
    assert_allclose(cv.standardize(POLARS)["petal width"], scaled["petal width"])


def test_a_missing_cell_is_named():
    frame = PANDAS.convert_dtypes()
    frame.iloc[3, 1] = pd.NA
    with pytest.raises(ValueError, match="NaN at row 3, column 1"):
        cv.kmeans(frame, 2)


def test_dates_count_as_numbers_under_gower():
    frame = pd.DataFrame(
        {"when": pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-05", None]), "same": 1}
    )
    assert_allclose(cv.pdist(frame, "gower"), np.array([1, 4, 0, 3, 0, 0]) / 8)


@pytest.mark.parametrize("fit", FITS[:2])
def test_a_row_of_a_frame_is_matched_by_name(fit):
    model = fit(PANDAS)
    assert model.predict(PANDAS.iloc[0, ::-1]) == model.predict(PANDAS)[0]


@pytest.mark.parametrize("series", [pd.Series, pl.Series])
def test_a_series_is_not_taken_for_distances(series):
    values = series([1.0, 2, 3, 10, 11, 12])
    with pytest.raises(ValueError, match="to_frame"):
        cv.linkage(values)
    assert cv.linkage(values, metric="precomputed").n_leaves == 4


def test_distances_are_matched_to_a_tree_by_name():
    rows = pd.DataFrame(IRIS.data[::15], list("abcdefghij"))
    tree, D = cv.linkage(rows), pd.DataFrame(cv.squareform(cv.pdist(rows)), rows.index, rows.index)
    assert tree.cophenetic_correlation(D.iloc[::-1, ::-1]) == tree.cophenetic_correlation(D)
    assert_array_equal(tree.optimal_order(D.iloc[::-1]), tree.optimal_order(D))


def test_a_scaler_inverts_by_name():
    scaler = cv.Scaler.fit(PANDAS)
    assert_allclose(scaler.inverse(cv.standardize(PANDAS).iloc[:, ::-1]), PANDAS)
    with pytest.raises(ValueError, match="1 columns"):
        scaler.inverse(np.ones((3, 1)))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_huge_integers_beside_floats_are_refused(frame):
    with pytest.raises(ValueError, match="column 't' of X has integers"):
        cv.pdist(frame({"t": [2**60, 2**60 + 1], "x": [0.5, 0.5]}))
