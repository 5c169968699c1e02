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
    assert choice.clustered
    assert choice.ks[0] == 1 < k < choice.ks[-1]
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
@pytest.mark.parametrize(("k", "d"), [(3, 1), (6, 2), (9, 10), (20, 3)])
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
@pytest.mark.parametrize("step", [1, 0.5, 20])
def test_a_rounded_blob_is_one_cluster(d, step):
    X = np.round(make("normal", 500, d) * 0.5) * step
    assert (cv.choose_k(X).best, len(cv.isodata(X, 3).sizes)) == (1, 3)


def test_repeated_points_are_clusters():
    assert cv.choose_k(np.repeat([0, 10, 27], [30, 100, 50])).best == 3
    assert cv.choose_k(np.repeat([0, 1, 2, 20, 21, 22], 40)).best == 2


def test_a_small_blob_is_seldom_split():
    assert sum(cv.choose_k(make("normal", 12, 2, seed)).best > 1 for seed in range(40)) <= 2


@pytest.mark.parametrize("criterion", ["auto", "gap", "calinski_harabasz"])
def test_weights_may_sum_to_one(criterion):
    X = separated(3, 150, 2)[0]
    assert cv.choose_k(X, criterion=criterion, sample_weight=np.full(150, 1 / 150)).best == 3


@pytest.mark.parametrize(("name", "k"), {"a1": 20, "a3": 50, "s1": 15, "s2": 15, "s4": 15}.items())
def test_the_standard_sets(outside, name, k):
    X = np.loadtxt(outside / f"benchmark/{name}.data.gz")
    choice = cv.choose_k(X)
    assert (choice.best, choice.remarks[1:]) == (k, ())
    assert len(cv.isodata(X, k).sizes) == k


def test_embeddings_are_not_one_cloud(outside):
    assert cv.choose_k(np.load(outside / "embeddings/sentences.npy")[::3].astype("f")).best > 1


def test_a_grid_of_groups_is_not_a_box():
    places = 12 * np.argwhere(np.ones((3, 5)))
    assert cv.choose_k(np.repeat(places, 100, axis=0) + make("normal", 1500, 2)).best == 15


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("sizes", "gap"), [([5000, 100, 30], 12), ([1000, 20], 10), ([30_000, 25], 12)]
)
def test_small_distant_groups(sizes, gap, seed):
    labels = np.repeat(range(len(sizes)), sizes)
    X = gap * np.array([[0, 0], [1, 0], [0, 1]])[labels] + make("normal", len(labels), 2, seed)
    assert cv.adjusted_rand(cv.choose_k(X).partition, labels) == 1
    assert cv.adjusted_rand(cv.isodata(X, 5), labels) == 1


def test_stretched_groups_side_by_side():
    X = make("normal", 900, 2) * [8, 1] + np.repeat([[0, 0], [9, 8], [-3, 16]], 300, axis=0)
    assert cv.choose_k(X).best == 3


@pytest.mark.parametrize("d", [1, 2, 8])
@pytest.mark.parametrize("shape", ["normal", "uniform"])
def test_one_cloud_on_nearly_every_seed(shape, d):
    clouds = (getattr(np.random.default_rng(seed), shape)(size=(400, d)) for seed in range(40))
    assert sum(cv.choose_k(X * np.arange(1, d + 1)).best == 1 for X in clouds) >= 38


def test_doubt_is_shown():
    choice = cv.choose_k(make("normal", 500, 2), range(2, 11))
    assert not choice.clustered
    assert "not clustered" in repr(choice)
    short = cv.choose_k(separated(12, 600, 2)[0], range(1, 6))
    assert (short.best, short.clustered) == (5, True)
    assert "end of the range" in repr(short)


@pytest.mark.parametrize("criterion", ["auto", "knee", "gap", "calinski_harabasz"])
def test_the_plot_has_the_scores(criterion):
    choice = cv.choose_k(separated(3, 90, 2)[0], criterion=criterion)
    lines = [line.get_ydata() for ax in choice.plot().figure.axes for line in ax.lines]
    assert any(np.array_equal(line, choice.scores, equal_nan=True) for line in lines)


@pytest.mark.parametrize("d", [1, 2, 4])
@pytest.mark.parametrize("unit", [1, 2, 10, 0.1])
def test_ratings_in_any_units(d, unit):
    X = np.random.default_rng(0).integers(1, 6, (600, d)) * unit
    assert (cv.choose_k(X).best, len(cv.isodata(X, 3).sizes)) == (1, 3)


@pytest.mark.parametrize("d", [1, 2, 5])
def test_without_clear_groups_isodata_keeps_k(d):
    X = np.exp(make("normal", 2000, d))
    forms = X, X * 1000, X + 100, X[::-1]
    assert [len(cv.isodata(form, 3).sizes) for form in forms] == [3] * 4
    assert len({cv.choose_k(form).best for form in forms}) == 1


def test_isodata_keeps_the_classes_of_k14():
    k14 = cv.datasets.load("k14")
    assert cv.adjusted_rand(cv.isodata(k14, 2), k14.target) == 1


def test_repeated_or_weighted_rows_are_no_evidence():
    X = make("normal", 300, 2)
    assert cv.choose_k(np.repeat(X, 20, axis=0)).best == 1
    assert cv.choose_k(X, sample_weight=1000 * np.exp(make("normal", 300, 1)[:, 0])).best == 1


def blobs(seed, sizes):
    """Unit Gaussians whose centres are 12 apart, and their labels."""
    labels = np.repeat(range(len(sizes)), sizes)
    places = 12 * np.array([[0, 0], [1, 0], [0, 1]])
    return places[labels] + make("normal", len(labels), 2, seed), labels


@pytest.mark.parametrize("copies", [10, 200, 5000])
def test_a_heap_of_copies_is_a_group(copies):
    cloud = 50 + 5 * make("normal", 200, 1)[:, 0]
    assert cv.choose_k(np.r_[np.zeros(copies), cloud]).best == 2
    assert cv.choose_k(np.r_[0, cloud], sample_weight=np.r_[copies, np.ones(200)]).best == 2
    X = np.r_[np.zeros((copies, 2)), blobs(0, (100, 100))[0] + 12]
    assert cv.choose_k(X).best == 3
    assert sorted(cv.isodata(X, 2).sizes) == sorted([copies, 100, 100])


def test_a_heap_within_a_cloud_is_no_group():
    cloud = make("normal", 400, 1)[:, 0]
    assert cv.choose_k(np.r_[np.zeros(200), cloud]).best == 1
    assert cv.choose_k(np.maximum(cloud, -1)).best == 1


@pytest.mark.parametrize("place", [30, 100, 300, 1e3, 3e3, 1e6])
def test_an_outlier_does_not_join_groups(place):
    X, labels = blobs(0, (100, 100, 100))
    X = np.r_[X, [[place, place]]]
    assert cv.adjusted_rand(cv.isodata(X, 3).labels[:-1], labels) == 1
    assert cv.adjusted_rand(cv.choose_k(X).partition.labels[:-1], labels) == 1


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("few", [3, 4])
def test_isodata_keeps_a_small_group_that_was_asked_for(few, seed):
    assert sorted(cv.isodata(blobs(seed, (100, 100, few))[0], 3).sizes) == [few, 100, 100]


def test_three_runs_of_three_numbers():
    X = [1, 2, 3, 11, 12, 13, 21, 22, 23]
    assert cv.choose_k(X).best == 3
    assert [cv.isodata(X, k).sizes.tolist() for k in (2, 3)] == [[3, 3, 3]] * 2


@pytest.mark.parametrize("rows", range(3, 9))
def test_groups_of_a_few_rows(rows):
    samples = [blobs(seed, [rows] * 3)[0] for seed in range(20)]
    assert [cv.choose_k(X).best for X in samples] == [3] * 20
    assert [len(cv.isodata(X, 3).sizes) for X in samples] == [3] * 20
    assert sum(len(cv.isodata(X, 2).sizes) == 3 for X in samples) >= 17


@pytest.mark.parametrize("d", [1, 2, 50])
@pytest.mark.parametrize("n", [6, 9, 20])
def test_a_few_rows_of_one_cloud(n, d):
    assert sum(cv.choose_k(make("normal", n, d, seed)).best > 1 for seed in range(40)) <= 2


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("few", [8, 10])
def test_a_handful_beside_a_thousand(few, seed):
    X, labels = blobs(seed, (1000, few))
    assert cv.adjusted_rand(cv.choose_k(X).partition, labels) == 1
