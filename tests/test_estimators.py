import numpy as np
import pandas as pd
import pytest
from inputs import separated
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import cluster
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
