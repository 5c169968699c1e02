import naive
import numpy as np
import pandas as pd
import pytest
from inputs import separated
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import covey as cv
from covey import estimators

X, Y = separated(3, 120, 2)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", estimators.__all__)
def test_scikit_learns_checks(name):
    results = check_estimator(getattr(estimators, name)(), on_fail=None)
    assert {
        r["check_name"]: str(r["exception"])[:300] for r in results if r["status"] == "failed"
    } == {}


@pytest.mark.parametrize("name", ["KMeans", "LBG", "AgglomerativeClustering", "DivisiveClustering"])
def test_grid_search_over_a_pipeline(name):
    pipeline = make_pipeline(StandardScaler(), getattr(estimators, name)())
    search = GridSearchCV(
        pipeline, {f"{name.lower()}__n_clusters": [2, 3, 5]}, scoring="adjusted_rand_score"
    ).fit(X, Y)
    assert list(search.best_params_.values()) == [3]


def test_changing_the_import_is_enough():
    options = {
        "n_clusters": 5,
        "init": X[:5],
        "n_init": 1,
        "tol": 0,
        "random_state": np.random.RandomState(0),
    }
    ours, theirs = (module.KMeans(**options).fit(X) for module in (estimators, cluster))
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.transform(X), theirs.transform(X))
    assert (ours.inertia_, ours.score(X)) == pytest.approx((theirs.inertia_, theirs.score(X)))
    options = {"n_clusters": None, "distance_threshold": 3, "linkage": "average", "metric": "l1"}
    ours, theirs = (
        module.AgglomerativeClustering(**options).fit(X) for module in (estimators, cluster)
    )
    assert cv.adjusted_rand(ours.labels_, theirs.labels_) == 1
    assert_array_equal(ours.children_, theirs.children_)
    assert_array_equal(ours.predict(X), ours.labels_)


def test_mixed_frames():
    frame = pd.DataFrame(
        {"size": X[:, 0], "kind": np.array(list("abc"))[Y], "tag": np.array(list("xyz"))[Y]}
    )
    for model in (
        estimators.AgglomerativeClustering(3, metric="gower", linkage="average"),
        estimators.Condorcet(),
    ):
        assert cv.adjusted_rand(model.fit(frame).predict(frame), Y) == 1


@pytest.mark.parametrize("estimator", [estimators.KMeans, estimators.AgglomerativeClustering])
def test_masked_cells_are_missing(estimator):
    with pytest.raises(ValueError, match="NaN at row 2"):
        estimator(2).fit(np.ma.masked_equal([[0, 0], [1, 1], [999, 2], [5, 5]], 999))


@pytest.mark.parametrize("n", [9, 100, 101, 3000])
def test_too_few_distinct_rows_warn_at_every_size(n):
    with pytest.warns(ConvergenceWarning, match="only 3 distinct"):
        model = estimators.KMeans(5).fit(X[np.arange(n) % 3])
    assert (model.cluster_centers_.shape, model.inertia_) == ((5, 2), 0)
    assert_array_equal(model.predict(X[np.arange(n) % 3]), model.labels_)


def test_the_rest_of_scikit_learns_arguments():
    starts = []

    def init(rows, k, random_state):
        starts.append(rows[random_state.choice(len(rows), k, replace=False)])
        return starts[-1]

    best = cluster.KMeans(3, random_state=0).fit(X).inertia_
    assert estimators.KMeans(3, init=init).fit(X).inertia_ == pytest.approx(best)
    assert len(starts) == 10
    assert estimators.KMeans(3).fit(X, sample_weight=2).inertia_ == pytest.approx(2 * best)
    rows = separated(12, 600, 2)[0]
    ten = cv.kmeans(rows, 12, init="forgy", n_init=10).sse
    assert estimators.KMeans(12, init="random", refine=False).fit(rows).inertia_ == ten
    model = estimators.AgglomerativeClustering(3, memory=None, connectivity=None)
    assert cv.adjusted_rand(model.fit_predict(X), Y) == 1


def test_condorcet_on_a_category_beside_a_boolean():
    frame = pd.DataFrame({"kind": pd.Categorical(list("aabb")), "flag": [True, True, False, False]})
    assert estimators.Condorcet().fit(frame).predict(frame).tolist() == [0, 0, 1, 1]


def gower_model(k):
    return estimators.AgglomerativeClustering(k, metric="gower", linkage="average")


def test_gowers_ranges_are_those_of_the_fit():
    model = gower_model(2).fit([[0, 0], [10, 10]])
    assert model.predict([[9, 3]])[0] == model.predict([[9, 3], [100, 3]])[0] == 1


def test_rows_that_are_nearly_all_gaps_do_not_draw_others(outside):
    penguins = pd.read_csv(outside / "mixed/penguins.csv")
    is_gentoo = (penguins.pop("species") == "Gentoo").to_numpy()
    penguins = penguins.drop(columns="year")
    model = gower_model(6).fit(penguins[1::2])
    predicted = model.predict(penguins[::2])[is_gentoo[::2]]
    assert all(is_gentoo[1::2][model.labels_ == label].mean() > 0.5 for label in predicted)


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
@pytest.mark.parametrize(
    "method", ["single", "complete", "average", "weighted", "centroid", "median", "ward"]
)
def test_a_new_row_joins_the_cluster_that_the_linkage_finds_nearest(method, metric):
    fitted, new = np.split(np.random.default_rng(0).normal(size=(260, 3)), [60])
    form = (lambda rows: naive.distances(rows, fitted)) if metric == "precomputed" else np.array
    model = estimators.AgglomerativeClustering(5, linkage=method, metric=metric).fit(form(fitted))
    expected = naive.nearest_cluster(
        model.tree_, model.labels_, naive.distances(new, fitted), method
    )
    assert_array_equal(model.predict(form(new)), expected)


@pytest.mark.parametrize("name", sorted({*estimators.__all__} - {"Condorcet"}))
@pytest.mark.parametrize("dtype", ["M8[ns]", "M8[D]", "m8[s]"])
def test_numpy_times_are_not_numbers(name, dtype):
    times = np.arange(240).reshape(120, 2).astype(dtype)
    model = getattr(estimators, name)().fit(X)
    for form in (times, list(times), [[1.5, cell] for cell in times[:, 0]]):
        with pytest.raises(TypeError) as expected:
            cv.kmeans(form, 2)
        for call in (model.predict, getattr(estimators, name)().fit):
            with pytest.raises(TypeError) as refused:
                call(form)
            assert str(refused.value) == str(expected.value)


@pytest.mark.parametrize("name", ["AgglomerativeClustering", "DivisiveClustering"])
@pytest.mark.parametrize("triangle", [np.triu, np.tril])
@pytest.mark.parametrize("blank", [0, np.nan])
def test_predict_mirrors_one_triangle(name, triangle, blank):
    D = cv.cdist(X, X)
    half = np.where(triangle(np.ones_like(D)), D, blank)
    model = getattr(estimators, name)(3, metric="precomputed").fit(half)
    assert cv.adjusted_rand(model.predict(half), Y) == 1
    assert_array_equal(model.predict(D[50:60]), model.labels_[50:60])
    with pytest.raises(ValueError, match=r"one triangle|NaN"):
        model.predict(half[50:60])
