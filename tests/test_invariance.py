"""Every public function gives the same answer in other units, orders, types and batches."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from inputs import make, separated
from numpy.testing import assert_allclose, assert_array_equal

import covey as cv
from covey import estimators

# On a grid of 1/1024, so that float32 and an offset of 1024 lose nothing.
X, CLASSES = separated(4, 120, 3)
X = np.round(X * 1024) / 1024
TREES = ("single", "complete", "average", "weighted", "centroid", "median", "ward", "genie")

# Each takes the rows and their classes, and gives labels.
CLUSTERINGS = {
    **{method: lambda X, _, method=method: cv.linkage(X, method).cut(4) for method in TREES},
    **{
        f"average {metric}": lambda X, _, metric=metric: cv.linkage(X, "average", metric).cut(6)
        for metric in ("sqeuclidean", "cityblock", "minkowski", "gower")
    },
    "diana": lambda X, _: cv.diana(X).cut(6),
    **{
        method: lambda X, _, method=method: cv.kmeans(X, 4, method=method).labels
        for method in ("lloyd", "macqueen", "hartigan", "exchange")
    },
    "forgy": lambda X, _: cv.forgy(X, 4, n_init=20).labels,
    "isodata": lambda X, _: cv.isodata(X, 2).labels,
    **{
        f"choose_k {name}": lambda X, _, name=name: cv.choose_k(X, criterion=name).partition.labels
        for name in ("auto", "knee", "gap", "silhouette", "calinski_harabasz")
    },
    "lbg": lambda X, _: cv.lbg(X, 4).encode(X),
    "som": lambda X, _: cv.som(X, (3, 4)).predict(X),
    "online som": lambda X, y: cv.som(X, (3, 4), mode="online").fine_tune(X, y).classify(X),
    "condorcet": lambda X, _: cv.condorcet(X).records @ [1, 3, 9],
}
# Each gives numbers that have no unit and belong to no row.
FIGURES = {
    "pdist": lambda X, _: np.sort(D := cv.pdist(X)) / D.max(),
    "cdist": lambda X, _: np.sort(D := cv.cdist(X, X), axis=None) / D.max(),
    **{
        method: lambda X, _, method=method: np.sort(np.asarray(cv.standardize(X, method)), axis=0)
        for method in ("zscore", "range", "robust")
    },
    "silhouette": cv.silhouette,
    "calinski_harabasz": cv.calinski_harabasz,
    "davies_bouldin": cv.davies_bouldin,
    "scatter": lambda X, y: (s := cv.scatter(X, y)).within / np.trace(s.total),
    "coefficient": lambda X, _: cv.linkage(X).coefficient,
    "cophenetic": lambda X, _: cv.linkage(X).cophenetic_correlation(cv.pdist(X)),
    "umatrix": lambda X, _: np.sort(U := cv.som(X, (3, 4)).umatrix(), axis=None) / U.max(),
}
NAMES = ["a", "b", "c"]
SHUFFLED = np.random.default_rng(0).permutation(len(X))
# Each is the data in another form, and the rows that it holds.
FORMS = {
    "larger units": (X * 1e-7, ...),
    "smaller units": (X * 1e9, ...),
    "offset": (X + np.array([1e6, -1024, 0]), ...),
    "reversed": (X[::-1], np.s_[::-1]),
    "shuffled": (X[SHUFFLED], SHUFFLED),
    "float32": (X.astype("f"), ...),
    "float32 with an offset": ((X + 8192).astype("f"), ...),
    "pandas": (pd.DataFrame(X, columns=NAMES), ...),
    "nullable": (pd.DataFrame(X, columns=NAMES, dtype="Float64"), ...),
    "polars": (pl.DataFrame(X, NAMES), ...),
    "arrow": (pa.table(list(X.T), NAMES), ...),
}
every_form = pytest.mark.parametrize(("form", "rows"), FORMS.values(), ids=FORMS)


@every_form
@pytest.mark.parametrize("call", CLUSTERINGS.values(), ids=CLUSTERINGS)
def test_the_same_clusters(call, form, rows):
    assert cv.adjusted_rand(call(form, CLASSES[rows]), call(X, CLASSES)[rows]) == 1


@every_form
@pytest.mark.parametrize("call", FIGURES.values(), ids=FIGURES)
def test_the_same_figures(call, form, rows):
    assert_allclose(call(form, CLASSES[rows]), call(X, CLASSES), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("shape", ["normal", "blobs", "duplicates", "outliers", "grid"])
def test_the_number_of_clusters_on_any_data(shape):
    rows = np.exp(make(shape, 400, 3)) if shape == "normal" else make(shape, 400, 3)
    forms = rows, rows * 0.37, rows + 100, rows[::-1]
    assert len({(cv.choose_k(form).best, len(cv.isodata(form, 3).sizes)) for form in forms}) == 1


MIXED = pd.DataFrame(
    {
        "size": X[:, 0],
        "when": pd.Timestamp(2020, 1, 1) + pd.to_timedelta(X[:, 1], "D"),
        "code": np.array(["2020-01-01", "2020-02-01", "none", "7"])[CLASSES],
        "flag": pd.array(np.where(np.arange(120) % 7, CLASSES > 1, None), "boolean"),
    }
)
BITS = pd.DataFrame(np.where(make("normal", 120, 3) > 1, None, X.mean(axis=0) < X), columns=NAMES)
NEW = pd.DataFrame(X[:40] + 5 * make("normal", 40, 3), columns=NAMES)
NEW.iloc[-1] *= 1e4
NEW_MIXED = MIXED[:40].assign(size=NEW["a"])
FRAME = FORMS["pandas"][0]
SCALER = cv.Scaler.fit(FRAME)
MODELS = {
    "kmeans": lambda: (cv.kmeans(FRAME, 9).predict, NEW),
    "isodata": lambda: (cv.isodata(FRAME, 9).predict, NEW),
    "choose_k": lambda: (cv.choose_k(FRAME).predict, NEW),
    "lbg": lambda: (cv.lbg(FRAME, 9).encode, NEW),
    "som": lambda: (cv.som(FRAME).label_units(FRAME, CLASSES).classify, NEW),
    "scaler": lambda: (SCALER.transform, NEW),
    "scaled": lambda: (cv.Scaled(SCALER, cv.kmeans(SCALER.transform(X), 9)).predict, NEW),
    "mona": lambda: (cv.mona(BITS).predict, BITS[:40]),
    "condorcet": lambda: (cv.condorcet(MIXED.drop(columns="when")).predict, NEW_MIXED),
    **{
        name: lambda name=name: (getattr(estimators, name)().fit(FRAME).predict, NEW)
        for name in estimators.__all__
    },
    "gower": lambda: (
        estimators.DivisiveClustering(9, metric="gower").fit(MIXED).predict,
        NEW_MIXED,
    ),
}


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_a_row_is_predicted_alike_in_any_batch(model):
    predict, rows = model()
    together = predict(rows)
    assert_array_equal(
        np.concatenate([predict(rows[i : i + 1]) for i in range(len(rows))]), together
    )
    assert_array_equal(predict(rows[::-1])[::-1], together)


def test_fine_tuning_under_an_offset():
    rows, classes = np.round(make("blobs", 40, 3) * 64) / 64, np.arange(40) % 3
    som = cv.som(rows, (3, 3)).label_units(rows, classes)
    shifted = cv.SOM(som.weights + 1e9).fine_tune(rows + 1e9, classes)
    assert_allclose(shifted.weights - 1e9, som.fine_tune(rows, classes).weights, atol=1e-4)
