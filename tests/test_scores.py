import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inputs import make, seeds
from numpy.testing import assert_allclose
from sklearn import metrics

import covey as cv


@given(st.sampled_from([5, 70, 700]), st.integers(1, 20), st.sampled_from([2, 4, 50]), seeds)
def test_agree_with_scikit_learn(n, d, k, seed):
    X, random = make("blobs", n, d, seed), np.random.default_rng(seed)
    labels = random.permutation(np.arange(n) % min(k, n - 1)) * 3 - 1
    other = random.integers(3, size=n)
    assert cv.calinski_harabasz(X, labels) == pytest.approx(
        metrics.calinski_harabasz_score(X, labels)
    )
    assert cv.davies_bouldin(X, labels) == pytest.approx(
        metrics.davies_bouldin_score(X, labels), rel=1e-5
    )
    assert cv.adjusted_rand(labels.astype(str), other) == pytest.approx(
        metrics.adjusted_rand_score(labels, other)
    )
    expected = metrics.silhouette_samples(X, labels, metric="cityblock")
    assert_allclose(cv.silhouette_samples(X, labels, "cityblock"), expected, atol=1e-12)
    assert_allclose(cv.silhouette_samples(cv.pdist(X, "cityblock"), labels), expected, atol=1e-12)
    assert cv.silhouette(X.astype("f"), labels) == pytest.approx(
        metrics.silhouette_score(X, labels), abs=1e-5
    )


def test_scatter_ignores_an_offset():
    X = make("offset", 3000, 11)
    labels = cv.kmeans(X, 4).labels
    result, X = cv.scatter(X, labels), X - 1e9
    within = sum(np.cov(X[labels == c].T, bias=True) * (labels == c).sum() for c in range(4))
    assert_allclose(result.within, within, atol=1e-8)
    assert_allclose(result.total, np.cov(X.T, bias=True) * len(X), atol=1e-8)
    assert_allclose(result.between, result.total - result.within, atol=1e-8)


@pytest.mark.parametrize("score", [cv.silhouette, cv.calinski_harabasz, cv.davies_bouldin])
def test_bad_labels(score):
    X = make("normal", 4, 2)
    for labels, message in [
        ([0] * 4, "from 2 to"),
        ([0, 1, 1], "3 labels for 4 rows"),
        ([0, 1, None, 1], "missing at row 2"),
    ]:
        with pytest.raises(ValueError, match=message):
            score(X, labels)


def test_clusters_with_one_mean_are_the_worst():
    assert cv.davies_bouldin([0, 2, 1, 1], [0, 0, 1, 1]) == np.inf


def test_silhouette_of_one_variable():
    x = np.array([1.0, 2, 3, 10, 11, 12])
    labels = cv.kmeans(x, 2)
    expected = metrics.silhouette_score(x[:, None], labels.labels)
    assert cv.silhouette(x, labels) == cv.silhouette(x.tolist(), labels) == pytest.approx(expected)


@pytest.mark.parametrize("sizes", [[256, 256, 1, 255], [1, 900, 2], [3] * 200, [255, 2, 511]])
def test_silhouette_with_clusters_across_bands(sizes):
    labels = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = make("blobs", len(labels), 3)
    expected = metrics.silhouette_samples(X, labels, metric="cityblock")
    assert_allclose(cv.silhouette_samples(X, labels, "cityblock"), expected, atol=1e-12)
