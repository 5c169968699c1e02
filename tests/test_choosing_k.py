import numpy as np
import pytest
from inputs import make, separated
from numpy.testing import assert_array_equal

import covey as cv


@pytest.mark.parametrize("criterion", ["auto", "knee", "silhouette", "calinski_harabasz", "gap"])
@pytest.mark.parametrize(("k", "d"), [(2, 2), (5, 3), (10, 12)])
def test_every_criterion_counts_separated_groups(criterion, k, d):
    X, labels = separated(k, 600, d)
    choice = cv.choose_k(X, criterion=criterion)
    assert (choice.best, choice.knee) == (k, k)
    assert cv.adjusted_rand(choice.partition, labels) == 1
    assert_array_equal(choice.ks, range(1, 11))
    assert (np.diff(choice.sse) < 0).all()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("n", "d"), [(100, 2), (500, 1), (500, 2), (300, 30), (20_000, 5)])
def test_one_blob_is_one_cluster(n, d, seed):
    X = make("normal", n, d, seed)
    assert cv.choose_k(X).best == 1
    assert cv.choose_k(X @ make("normal", d, d, 9)).best == 1


def test_few_distinct_rows():
    choice = cv.choose_k(np.repeat([0.1, 0.2, 7], 30))
    assert (choice.ks.tolist(), choice.best) == ([1, 2, 3], 3)
    assert cv.choose_k(np.ones((9, 2))).best == 1
    with pytest.raises(ValueError, match="k is 4, but X has only 1 distinct row"):
        cv.choose_k(np.ones((9, 2)), [4, 5])


@pytest.mark.parametrize("start", [1, 2, 30])
@pytest.mark.parametrize(("k", "d"), [(1, 2), (3, 1), (6, 2), (9, 10), (20, 3)])
def test_isodata_finds_the_groups_from_any_k(start, k, d):
    X, labels = separated(k, 1500, d)
    result = cv.isodata(X * 1e-3 + 50, start)
    assert cv.adjusted_rand(result, labels) == 1
    assert result.converged
    assert_array_equal(result.labels, result.predict(X * 1e-3 + 50))
    assert start + sum(step.split - step.merged - step.discarded for step in result.history) == k


def test_isodata_thresholds():
    X = np.r_[separated(3, 300, 2)[0], [[90, 90]]]
    quiet = {"min_size": 0, "max_std": np.inf, "min_distance": 0}
    start = cv.kmeans(X, 4).centers
    assert len(cv.isodata(X, 4, init=start, **quiet).centers) == 4
    assert cv.isodata(X, 4, init=start, **quiet | {"min_size": 5}).history[0].discarded == 1
    assert len(cv.isodata(X, 5, init="forgy", **quiet).centers) == 5
    assert len(cv.isodata(X, 1, **quiet | {"max_std": 2}).centers) == 4
    merging = cv.isodata(X, 12, **quiet | {"min_distance": 8, "max_merges": 1})
    assert [step.merged for step in merging.history] == [1] * 8 + [0]


def test_isodata_ends_a_cycle():
    result = cv.isodata(make("normal", 300, 2), 2, max_std=0.9, min_distance=50, max_iter=10_000)
    assert not result.converged
    assert result.n_iter < 20


def test_isodata_survives_outliers_and_small_groups():
    X = separated(4, 1200, 2)[0]
    with_outlier = np.r_[X, [[1e4, 1e4]]]
    assert sorted(cv.isodata(with_outlier, 4).sizes) == [1, 300, 300, 300, 300]
    assert sorted(cv.isodata(with_outlier, 4, min_size=5).sizes) == [300, 300, 300, 301]
    uneven = np.r_[make("normal", 5000, 2), make("normal", 40, 2) + 100]
    assert sorted(cv.isodata(uneven, 2).sizes) == [40, 5000]


def test_isodata_defaults_yield_to_a_given_threshold():
    X = separated(4, 1200, 2)[0]
    narrow = cv.isodata(X, 4, max_std=0.7)
    assert max(X[narrow.labels == c].std(axis=0).max() for c in range(len(narrow.sizes))) <= 0.7
    assert cv.pdist(cv.isodata(X, 4, min_distance=25).centers).min(initial=25) >= 25


def test_weights_count_as_rows():
    values, weights = np.arange(5.0) * 10, np.full(5, 100)
    assert (
        cv.choose_k(values, sample_weight=weights).best == cv.choose_k(np.repeat(values, 100)).best
    )
    assert cv.som(values, sample_weight=weights).shape == cv.som(np.repeat(values, 100)).shape


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("step", [1, 0.5])
def test_a_rounded_blob_is_one_cluster(d, step):
    X = np.round(make("normal", 500, d) * 0.5) * step
    assert cv.choose_k(X).best == len(cv.isodata(X, 3).sizes) == 1


def test_repeated_points_are_clusters():
    assert cv.choose_k(np.repeat([0, 10, 20], [30, 100, 50])).best == 3
    assert cv.choose_k(np.repeat([0, 1, 2, 20, 21, 22], 40)).best == 2


def test_a_small_blob_is_seldom_split():
    assert sum(cv.choose_k(make("normal", 12, 2, seed)).best > 1 for seed in range(40)) <= 2


@pytest.mark.parametrize("criterion", ["auto", "gap", "calinski_harabasz"])
def test_weights_may_sum_to_one(criterion):
    X = separated(3, 150, 2)[0]
    assert cv.choose_k(X, criterion=criterion, sample_weight=np.full(150, 1 / 150)).best == 3
