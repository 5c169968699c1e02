from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import covey as cv

IRIS = cv.datasets.load("iris")
PANDAS = pd.DataFrame(IRIS.data, IRIS.names, IRIS.columns)
POLARS = pl.DataFrame(IRIS.data, list(IRIS.columns))
ARROW = pa.table(dict(zip(IRIS.columns, IRIS.data.T, strict=True)))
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


STEPS = (1, 2, 11)
MEASURES = {
    "decimal": [Decimal(i) / 10 for i in STEPS],
    "duration": [timedelta(hours=i) for i in STEPS],
    "date": [date(2020, 1, i) for i in STEPS],
    "time": [time(i) for i in STEPS],
    "zoned": [datetime(2020, 1, i, tzinfo=UTC) for i in STEPS],
    "zoned text": [f"2020-01-01T12:00:00-{i:02}:00" for i in STEPS],
}
HOLDERS = {
    "list": lambda values: [[value] for value in values],
    "pandas": lambda values: pd.DataFrame({"x": values}),
    "objects": lambda values: pd.DataFrame({"x": values}, dtype=object),
    "polars": lambda values: pl.DataFrame({"x": values}),
    "arrow": lambda values: pa.table({"x": values}),
    "arrow in pandas": lambda values: pa.table({"x": values}).to_pandas(types_mapper=pd.ArrowDtype),
}
every_holder = pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)


@every_holder
@pytest.mark.parametrize("values", MEASURES.values(), ids=MEASURES)
def test_measures_of_any_type_under_gower(hold, values):
    assert_allclose(cv.pdist(hold(values), "gower"), [0.1, 1, 0.9])


def test_periods_and_ordered_dictionaries_under_gower():
    periods = pd.DataFrame({"x": pd.PeriodIndex(MEASURES["date"], freq="D")})
    assert_allclose(cv.pdist(periods, "gower"), [0.1, 1, 0.9])
    table = pa.table(
        {"x": pa.DictionaryArray.from_arrays([2, 0, 1], ["s", "m", "l"], ordered=True)}
    )
    for frame in (table, table.to_pandas(), table.to_pandas(types_mapper=pd.ArrowDtype)):
        assert_allclose(cv.pdist(frame, "gower"), [1, 0.5, 0.5])


def test_a_category_of_booleans_lets_two_false_values_agree():
    frame = pd.DataFrame({"x": pd.Categorical([True, False, False])})
    assert cv.pdist(frame, "gower").tolist() == [1, 1, 0]


@every_holder
@pytest.mark.parametrize("name", ["duration", "date", "zoned"])
@pytest.mark.parametrize("call", [cv.pdist, cv.standardize, cv.estimators.KMeans(2).fit])
def test_times_are_no_euclidean_numbers(hold, name, call):
    with pytest.raises((TypeError, ValueError), match=r"dates or durations|datetime"):
        call(hold(MEASURES[name]))


@pytest.mark.parametrize(
    "hold", [lambda x: pd.DataFrame({"x": x}, dtype="Int64"), HOLDERS["polars"], HOLDERS["arrow"]]
)
def test_huge_nullable_integers_stay_distinct(hold):
    frame = hold([2**60, 2**60 + 1, None, 2**60])
    assert cv.condorcet(frame).levels == ((2**60, 2**60 + 1),)
    with pytest.raises(ValueError, match="integers up to"):
        cv.pdist(frame, "gower")


def test_arrow_tables_keep_their_names():
    model = cv.kmeans(ARROW, 3)
    assert_array_equal(model.predict(ARROW.select([3, 2, 1, 0])), cv.kmeans(IRIS, 3).labels)
    assert cv.standardize(ARROW).column_names == list(IRIS.columns)


def test_odd_names_are_only_names():
    frame = pd.DataFrame(IRIS.data, columns=["clone", "labels", "toarray", "mask"])
    assert (
        cv.estimators.AgglomerativeClustering(3, metric="gower", linkage="average")
        .fit(frame)
        .predict(frame)
        .max()
        == 2
    )
    assert cv.adjusted_rand(pd.Series([0, 0, 1], ["labels", "b", "c"]), [5, 5, 2]) == 1
    assert_allclose(cv.standardize(frame.set_axis(list("aabb"), axis=1)), cv.standardize(IRIS.data))


@pytest.mark.parametrize("call", [cv.linkage, cv.condorcet, cv.estimators.KMeans().fit])
def test_a_lazy_frame_is_refused(call):
    with pytest.raises(TypeError, match=r"collect\(\)"):
        call(POLARS.lazy())


@pytest.mark.parametrize("dtype", [">f8", ">f4", ">i4"])
def test_big_endian_frames(dtype):
    values = np.round(IRIS.data * 10).astype(dtype)
    swapped, native = pd.DataFrame(values), pd.DataFrame(values.astype(dtype[1:]))
    assert_array_equal(cv.pdist(swapped), cv.pdist(native))
    assert_array_equal(cv.pdist(swapped, "gower"), cv.pdist(native, "gower"))
    assert_array_equal(cv.condorcet(swapped).labels, cv.condorcet(native).labels)
    assert_array_equal(cv.standardize(swapped), cv.standardize(native))
    assert cv.adjusted_rand(swapped[0], native[0]) == 1


@pytest.mark.parametrize(
    "series",
    [pl.Series(IRIS.data), pl.Series(IRIS.data.tolist()), pa.chunked_array([IRIS.data.tolist()])],
)
def test_a_series_of_vectors_is_a_matrix(series):
    assert_array_equal(cv.pdist(series), cv.pdist(IRIS.data))
    assert_array_equal(cv.kmeans(series, 3).labels, cv.kmeans(IRIS.data, 3).labels)


def test_a_series_of_vectors_with_a_gap():
    with pytest.raises(ValueError, match="no vector at row 1"):
        cv.pdist(pl.Series([[1.0, 2.0], None, [3.0, 4.0]]))


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame({"x": [1, 2, 3], "vector": np.eye(3)}),
        pa.table({"x": [1, 2, 3], "vector": np.eye(3).tolist()}),
        pd.DataFrame({"x": [1, 2, 3], "vector": list(np.eye(3))}),
    ],
)
@pytest.mark.parametrize("call", [cv.pdist, cv.condorcet, lambda X: cv.pdist(X, "gower")])
def test_a_column_of_vectors_is_named(frame, call):
    with pytest.raises(TypeError, match="column 'vector' holds several values"):
        call(frame)


@pytest.mark.parametrize("form", [pd.Categorical, pd.CategoricalIndex])
def test_a_bare_categorical_keeps_its_order(form):
    sizes = form(["low", "high", "mid"], ["low", "mid", "high"], ordered=True)
    assert cv.pdist(sizes, "gower").tolist() == [1, 0.5, 0.5]


def test_integers_of_128_bits():
    frame = pl.DataFrame({"n": pl.Series([0, 3, 4], dtype=pl.Int128), "x": [0.0, 4.0, 4.0]})
    assert cv.pdist(frame, "cityblock").tolist() == [7, 8, 1]
    assert cv.pdist(frame, "gower").tolist() == [0.875, 1, 0.125]
    assert cv.adjusted_rand(frame["n"], [0, 1, 2]) == 1
    with pytest.raises(ValueError, match=r"column 'n' of X has integers up to"):
        cv.pdist(pl.DataFrame({"n": pl.Series([0, 2**100], dtype=pl.Int128)}))


def test_an_arrow_table_with_one_name_twice():
    table = pa.table([[0, 3], [0.0, 4.0]], names=["a", "a"])
    assert cv.pdist(table).tolist() == [5]
    assert cv.standardize(table).column_names == ["a", "a"]
    assert cv.kmeans(table, 2).columns == ("a", "a")
