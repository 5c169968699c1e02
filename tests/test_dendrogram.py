import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inputs import make, seeds
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy

import covey as cv


@given(st.integers(3, 90), st.sampled_from(["single", "ward", "average"]), seeds)
def test_agrees_with_scipy(n, method, seed):
    D = cv.pdist(make("normal", n, 3, seed))
    tree, k = cv.linkage(D, method), n // 4 + 1
    assert hierarchy.is_valid_linkage(tree)
    assert_array_equal(tree.leaves(), hierarchy.leaves_list(tree))
    assert tree.leaves().tolist() == hierarchy.dendrogram(tree, no_plot=True)["leaves"]
    assert_array_equal(tree.cophenetic(), hierarchy.cophenet(tree))
    assert tree.cophenetic_correlation(D) == pytest.approx(hierarchy.cophenet(tree, D)[0])
    assert cv.adjusted_rand(tree.cut(k), hierarchy.fcluster(tree, k, "maxclust")) == 1
    assert list(dict.fromkeys(tree.cut(k))) == list(range(k))


def test_the_rest_of_scipy_takes_the_tree():
    X = make("normal", 9, 2)
    tree, Z = cv.linkage(X), hierarchy.linkage(X, "ward")
    for function in (
        hierarchy.inconsistent,
        hierarchy.maxdists,
        hierarchy.cut_tree,
        hierarchy.is_monotonic,
        hierarchy.to_mlab_linkage,
    ):
        assert_allclose(function(tree), function(Z))
    assert hierarchy.to_tree(tree).get_count() == 9


def test_cuts():
    inverted = cv.linkage([[0, 0], [1, 0], [0.5, 0.9]], "centroid")
    assert inverted.heights[1] < inverted.heights[0]
    assert inverted.cut(2).tolist() == [0, 0, 1]
    assert inverted.cut(height=0.95).tolist() == [0, 1, 2]
    assert cv.linkage([[0], [1], [2], [3]], "single").cut(2).max() == 1
    assert cv.linkage([[0], [1], [3], [7]], "single").cut(height=2).tolist() == [0, 0, 0, 1]
    unsorted = cv.Dendrogram.from_scipy([[0, 1, 5, 2], [2, 3, 1, 2], [4, 5, 6, 4]])
    assert unsorted.cut(3).tolist() == [0, 1, 2, 2]
    for arguments in ({}, {"k": 0}, {"k": 5}, {"k": 2, "height": 1}):
        with pytest.raises(ValueError, match="k "):
            unsorted.cut(**arguments)


@given(st.integers(2, 8), st.sampled_from(["single", "ward"]), seeds)
def test_optimal_order_is_the_brute_force_optimum(n, method, seed):
    D = cv.pdist(make("normal", n, 2, seed))
    tree, square = cv.linkage(D, method), cv.squareform(D)

    def length(Z):
        order = cv.Dendrogram.from_scipy(Z).leaves()
        return square[order[:-1], order[1:]].sum()

    Z = np.asarray(tree)
    flips = itertools.product([False, True], repeat=n - 1)
    best = min(length(np.where(np.c_[list(flip)], Z[:, [1, 0, 2, 3]], Z)) for flip in flips)
    assert length(tree.optimal_order(D)) == pytest.approx(best)


def test_optimal_order_sorts_a_line():
    x = make("normal", 400, 1)
    tree = cv.linkage(x, "average")
    ordered = tree.optimal_order(cv.pdist(x))
    assert len(set(np.sign(np.diff(x[ordered.leaves(), 0])))) == 1
    assert_array_equal(ordered.cophenetic(), tree.cophenetic())


def test_newick_quotes_names():
    tree = cv.Dendrogram.from_scipy([[0, 2, 1, 2], [1, 3, 3, 3]], ["a_b", "it's (x):1;", "c"])
    assert tree.to_newick() == "('it''s (x):1;':3.0,('a_b':1.0,c:1.0):2.0);"
    assert cv.linkage([[5]]).to_newick() == "0;"


def test_a_deep_chain_needs_no_recursion():
    n = 100_000
    tree = pickle.loads(pickle.dumps(cv.linkage(np.arange(n)[:, None] ** 2, "single")))
    assert_array_equal(tree.sizes, np.arange(2, n + 1))
    assert np.bincount(tree.cut(3)).tolist() == [n - 2, 1, 1]
    assert sorted(tree.leaves()) == list(range(n))
    assert tree.to_newick().count("(") == n - 1
    assert len(tree.plot(3).get_xticklabels()) == 40


def test_it_is_immutable():
    tree = cv.linkage([1, 2, 3])
    with pytest.raises(ValueError, match="read-only"):
        tree.heights[0] = 0
    with pytest.raises(AttributeError):
        tree.names = ("a", "b", "c")


@given(
    st.integers(0, 6),
    st.integers(0, 3),
    st.sampled_from([-1, 0.5, 1e18, np.nan, np.inf, 0, 3, 8, 13]),
)
def test_a_damaged_matrix_is_refused_or_still_a_tree(row, column, value):
    Z = np.array(cv.linkage(make("normal", 8, 2)))
    Z[row, column] = value
    try:
        order = cv.Dendrogram(Z).leaves()
    except ValueError as error:
        assert "linkage matrix" in str(error)
    else:
        assert sorted(order) == list(range(8))


def test_a_tree_reads_like_its_matrix():
    tree = cv.linkage(make("normal", 30, 2))
    assert (len(tree), tree.shape) == (29, (29, 4))
    assert_array_equal(tree[-10:, 2], tree.heights[-10:])
    assert np.asarray(tree).flags.writeable  # SciPy 1.11's cophenet needs that
    assert_array_equal(hierarchy.cophenet(tree), tree.cophenetic())


def test_a_newick_label_stays_on_its_line():
    tree = cv.Dendrogram.from_scipy([[0, 1, 1, 2]], ["a\nb", "c\r\nd"])
    assert tree.to_newick() == "('a b':1.0,'c d':1.0);"


def test_a_tree_made_by_hand_is_checked_before_use():
    tree = cv.Dendrogram(np.array([[0, 99, 1, 2.0]]))
    for use in (tree.to_newick, tree.leaves, tree.cophenetic, tree.plot, lambda: tree.cut(2)):
        with pytest.raises(ValueError, match="merges 99"):
            use()


def test_a_deep_chain_is_saved_and_drawn(tmp_path):
    X = np.arange(20_000.0)[:, None] ** [2, 1]
    tree = cv.linkage(X, "single")
    cv.save(tree, tmp_path / "chain.npz")
    assert_array_equal(cv.load(tmp_path / "chain.npz"), tree)
    assert cv.plot.heatmap(X, 2, row_tree=tree).child_axes
