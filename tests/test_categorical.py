import json
from datetime import time

import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inputs import seeds
from numpy.testing import assert_allclose, assert_array_equal
from record_r import ANSWERS, mixed_frame

import covey as cv


def test_the_five_records_score_by_score():
    records = cv.datasets.load("condorcet").data
    labels, votes = np.array([0, 0, 1, 1, 1]), naive.votes(records)
    for row, scores in enumerate([[1], [-4], [-8, 1], [-4, 2]], start=1):
        assert np.bincount(labels[:row], votes[row, :row]).tolist() == scores
        before, after = (cv.condorcet(records[:n], max_passes=1) for n in (row, row + 1))
        assert after.score - before.score == max(0, *scores)
        assert_array_equal(after.labels, labels[: row + 1])
    result = cv.condorcet(records)
    assert (result.score, result.converged) == (4, True)
    assert result.modes[1].tolist() == [1, 1, 2, 1, 1]


@given(
    st.sampled_from([1, 7, 40, 200]),
    st.lists(st.sampled_from([1, 2, 3, 90, 5000]), min_size=1, max_size=7),
    st.sampled_from([0, 0.3]),
    st.integers(1, 4),
    st.sampled_from([None, 1, 3]),
    seeds,
)
def test_condorcet_equals_the_naive_version(n, values, missing, max_passes, max_clusters, seed):
    random = np.random.default_rng(seed)
    records = random.integers(values, size=(n, len(values)))[random.integers(n, size=n)]
    records[random.random(records.shape) < missing] = -1
    table = np.where(records < 0, np.nan, records)
    result = cv.condorcet(table, max_passes=max_passes, max_clusters=max_clusters, n_bins=None)
    labels = naive.condorcet(records, max_passes, max_clusters)
    assert_array_equal(result.labels, labels)
    assert result.score == naive.votes(records)[labels[:, None] == labels].sum() // 2
    scores = naive.votes(np.r_[records[::-1], records])[:n, n:] @ np.eye(labels.max() + 1)[labels]
    assert_array_equal(result.predict(table[::-1]), scores.argmax(axis=1))


def test_condorcet_takes_any_kind_of_column():
    cells = [["a", 1, "x"], ["a", 1, None], ["b", 2, "y"], [None, 2, "y"]]
    frame = pd.DataFrame(cells, columns=list("pqr"))
    for table in (
        cells,
        frame,
        frame.astype("category"),
        pl.DataFrame(cells, schema=list("pqr"), orient="row"),
    ):
        result = cv.condorcet(table)
        assert (result.labels.tolist(), result.score) == ([0, 0, 1, 1], 4)
        assert result.modes.tolist() == [["a", 1, "x"], ["b", 2, "y"]]
        assert result.predict([["new", 2, "y"]]).tolist() == [1]


def test_identifiers_and_many_clusters():
    rows = np.arange(200_000)
    assert cv.condorcet(np.c_[rows, rows % 2, rows % 2, rows % 2]).sizes.tolist() == [100_000] * 2
    assert (
        len(cv.condorcet(np.c_[rows, rows // 2, rows // 2, rows // 2, rows % 2]).sizes) == 100_000
    )


def test_tol_ends_the_passes():
    table = np.random.default_rng(0).integers(3, size=(500, 8))
    assert 2 == cv.condorcet(table, tol=0.9).n_passes < cv.condorcet(table).n_passes


@pytest.mark.parametrize("case", json.loads(ANSWERS.read_text())["daisy"])
def test_gower_equals_r(case):
    frame, options = mixed_frame(case["cells"]), {"column_weights": case["weights"]}
    assert_allclose(cv.pdist(frame, "gower", **options), case["distances"], atol=1e-13)
    assert_allclose(
        cv.cdist(frame[:4], frame[4:][list("fedcba")], "gower", **options),
        cv.squareform(case["distances"])[:4, 4:],
        atol=1e-13,
    )
    schema = {
        "a": pl.Float64,
        "b": pl.Int64,
        "c": pl.String,
        "d": pl.Enum(["low", "mid", "high"]),
        "e": pl.Boolean,
        "f": pl.Categorical,
    }
    assert_allclose(
        cv.pdist(pl.DataFrame(case["cells"], schema, orient="row"), "gower", **options),
        case["distances"],
        atol=1e-13,
    )


def test_gower_works_everywhere():
    frame = mixed_frame(json.loads(ANSWERS.read_text())["daisy"][0]["cells"])
    D, labels = cv.pdist(frame, "gower"), np.arange(10) % 3
    assert_allclose(cv.linkage(frame, "average", "gower").heights, cv.linkage(D, "average").heights)
    assert_allclose(cv.diana(frame, "gower").heights, cv.diana(D).heights)
    assert cv.silhouette(frame, labels, "gower") == pytest.approx(cv.silhouette(D, labels))
    with pytest.raises(TypeError, match=r"column 2 \('c'\).*gower"):
        cv.linkage(frame)
    with pytest.raises(ValueError, match="rows 0 and 1 have no column"):
        cv.pdist([[1, None], [None, "a"], [2, "b"]], "gower")


def test_measurements_are_cut_into_ranges(outside, tmp_path):
    penguins = pd.read_csv(outside / "mixed/penguins.csv")
    result = cv.condorcet(penguins)
    assert len(result.sizes) < 20
    assert cv.adjusted_rand(result, penguins["species"]) > 0.5
    assert [len(edges) for edges in result.edges if edges] == [2] * 4
    assert_array_equal(cv.estimators.Condorcet().fit_predict(penguins), result.labels)
    cv.save(result, tmp_path / "votes")
    assert_array_equal(cv.load(tmp_path / "votes").predict(penguins), result.predict(penguins))


def test_ranges_are_named_by_their_edges():
    result = cv.condorcet([[0.5], [1.5], [10.5], [11.5], [20.5], [21.5]])
    assert result.modes.ravel().tolist() == ["up to 6", "6 to 16", "over 16"]
    assert result.predict([[-3], [7], [99]]).tolist() == [0, 1, 2]


def test_a_column_of_names_is_refused():
    frame = pd.DataFrame({"who": [f"row {i}" for i in range(40)], "kind": ["a", "b"] * 20})
    with pytest.raises(ValueError, match="column 'who' has 40 different values"):
        cv.condorcet(frame)
    assert len(cv.condorcet(frame, n_bins=None).sizes) == 2


GROUPS = np.repeat([0, 1, 2], 30)
WHOLE = 1000 * GROUPS + np.arange(90) % 30
MOMENTS = np.datetime64("2020-01-01", "ns") + WHOLE * np.timedelta64(1, "h")
MEASUREMENTS = {
    "pandas series": pd.Series(WHOLE),
    "polars series": pl.Series(WHOLE),
    "bare floats": WHOLE[:, None].astype(float),
    "counting from 0": pd.DataFrame({"age": np.arange(90)}),
    "counting from 1": pl.DataFrame({"age": np.arange(1, 91)}),
    "huge floats": WHOLE[:, None] * 1e300,
    "tiny floats": WHOLE[:, None] * 1e-300,
    "huge integers": pd.DataFrame({"n": WHOLE * 10**15}),
    **{
        f"filled with {filler}": pd.DataFrame({"x": np.where(GROUPS == 0, filler, WHOLE)})
        for filler in (-1e20, -1e308, np.inf, -np.inf)
    },
    "numpy dates": MOMENTS[:, None],
    "numpy durations": (MOMENTS - MOMENTS[0])[:, None],
    "pandas dates": pd.DataFrame({"t": MOMENTS}),
    "pandas durations": pd.DataFrame({"t": MOMENTS - MOMENTS[0]}),
    "polars durations": pl.DataFrame({"t": MOMENTS - MOMENTS[0]}),
    "times of day": pl.DataFrame({"t": [time(8 * (i // 30), i % 30) for i in range(90)]}),
}


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_every_kind_of_measurement_is_cut(name, tmp_path):
    table = MEASUREMENTS[name]
    result = cv.condorcet(table)
    # Evenly spaced values have several cuts that are nearly as good.
    assert np.count_nonzero(result.labels != GROUPS) <= (2 if "counting" in name else 0)
    cv.save(result, tmp_path / "votes")
    assert_array_equal(cv.load(tmp_path / "votes").predict(table), result.labels)
    if len(table.shape) == 2:
        assert_array_equal(cv.estimators.Condorcet().fit_predict(table), result.labels)


def test_ranges_of_times_are_named_as_times():
    result = cv.condorcet(MEASUREMENTS["pandas dates"])
    assert result.modes[0, 0] == "up to 2020-01-22T10:30:00"
    assert cv.condorcet(MEASUREMENTS["times of day"]).modes[2, 0] == "over 12:14:30"
    with pytest.raises(TypeError, match="column 't' must hold the same kind"):
        result.predict(pd.DataFrame({"t": [1.5]}))


def test_codes_and_declared_categories_are_not_cut():
    for table in (WHOLE[:, None], pd.DataFrame({"code": pd.Categorical(WHOLE)})):
        assert cv.condorcet(table).edges == (None,)


@pytest.mark.parametrize(
    "blank",
    [
        [np.nan] * 3,
        [None] * 3,
        pd.to_datetime([None] * 3),
        pd.Categorical([None] * 3),
        pd.Categorical([None] * 3, ["x", "y"], ordered=True),
    ],
)
@pytest.mark.parametrize(
    "filled",
    [
        [1.0, 2.0, 4.0],
        list("aba"),
        [True, False, True],
        pd.Categorical(list("aba"), ordered=True),
        pd.to_datetime(["2020", "2021", "2023"]),
    ],
)
def test_gower_skips_a_column_that_one_table_has_no_value_in(blank, filled):
    x = np.array([0.0, 1.0, 4.0])
    tables = [pd.DataFrame({"x": x, "other": column}) for column in (blank, filled)]
    model = cv.estimators.AgglomerativeClustering(2, metric="gower", linkage="average")
    for first, second in (tables, tables[::-1]):
        assert_allclose(cv.cdist(first, second, "gower"), abs(x[:, None] - x) / 4)
    assert model.fit(tables[0]).predict(tables[1]).tolist() == [0, 0, 1]


def test_gower_skips_a_blank_column_of_an_array():
    assert cv.cdist([[0, np.nan], [4, np.nan]], [[1, "a"]], "gower").tolist() == [[0.25], [0.75]]
