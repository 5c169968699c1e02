import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from inputs import make

import covey as cv

IRIS = cv.datasets.load("iris")
SOM = cv.som(IRIS, (4, 5), lattice="hexagonal")
IMAGE = np.arange(192, dtype="u1").reshape(8, 8, 3)
PLOTS = {
    "tree": lambda ax: cv.linkage(IRIS).plot(3, ax),
    "rules": lambda ax: cv.mona(IRIS.data > 3).plot(2, ax),
    "one leaf": lambda ax: cv.linkage([[1]]).plot(1, ax),
    "clusters": lambda ax: cv.kmeans(IRIS, 3).plot(IRIS, ax),
    "line": lambda ax: cv.kmeans([1, 2, 9], 2).plot([1, 2, 9], ax),
    "errors": lambda ax: cv.choose_k(IRIS, criterion="silhouette").plot(ax),
    "heatmap": lambda ax: cv.plot.heatmap(IRIS, 3, ax=ax),
    "silhouette": lambda ax: cv.plot.silhouette(IRIS, IRIS.target, ax=ax),
    "codebook": lambda ax: cv.ImageCodec.train(IMAGE, 3).plot(ax),
    "comparison": lambda ax: cv.plot.comparison(IMAGE, IMAGE // 2, ax),
    "chain": lambda ax: cv.som(IRIS, 9).plot("projection", IRIS, ax=ax),
    **{
        kind: lambda ax, kind=kind: SOM.plot(kind, IRIS, IRIS.target, ax)
        for kind in ("umatrix", "hits", "components", "labels", "projection")
    },
}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("plot", PLOTS.values(), ids=PLOTS)
def test_draws_on_the_given_axes(plot):
    figure, ax = plt.subplots()
    assert plot(ax) is ax
    assert ax.has_data() or ax.child_axes
    figure.savefig(io.BytesIO(), dpi=30)


@pytest.mark.parametrize("k", [12, 40])
def test_colours_follow_the_labels(k):
    tree = cv.linkage(make("normal", 100, 2))
    texts = tree.plot(k).get_xticklabels()
    assert [text.get_text() for text in texts] == list(map(str, tree.leaves()))
    assert (
        cv.adjusted_rand([str(text.get_color()) for text in texts], tree.cut(k)[tree.leaves()]) == 1
    )


def test_a_truncated_tree_counts_every_leaf():
    texts = [
        text.get_text() for text in cv.linkage(make("blobs", 5000, 2)).plot(4).get_xticklabels()
    ]
    assert sum(int(text.strip("()").replace(",", "")) for text in texts) == 5000


def test_names_stay_text():
    names = (r"$\nosuch{$", "_x", "<b>")
    table = cv.Table(np.eye(3) + 1, columns=names, names=names)
    som = cv.som(table, 3)
    for ax in (
        cv.linkage(table).plot(),
        cv.plot.heatmap(table),
        som.plot("components"),
        som.plot("labels", table, names),
    ):
        with plt.rc_context({"svg.fonttype": "none"}):
            ax.figure.savefig(svg := io.StringIO(), format="svg")
        assert all(name.replace("<b>", "&lt;b&gt;") in svg.getvalue() for name in names)


def test_hexagons_have_six_corners():
    assert {len(path.vertices) - 1 for path in SOM.plot().collections[0].get_paths()} == {6}


@pytest.mark.parametrize("metric", ["correlation", "cosine"])
def test_a_heat_map_draws_a_column_of_zeros(metric):
    X = np.c_[make("normal", 9, 2), np.zeros(9), make("normal", 9, 2, 1)]
    cells = cv.plot.heatmap(X, method="average", metric=metric).child_axes[0].images[0].get_array()
    assert sorted(cells.ravel()) == sorted(X.ravel())


def test_a_heat_map_keeps_an_axis_in_its_own_order():
    X = make("normal", 9, 6)
    cells = cv.plot.heatmap(X, column_tree=False).child_axes[0].images[0].get_array()
    assert np.array_equal(cells, X[cv.linkage(X).leaves()])
    ax = cv.plot.heatmap(X, row_tree=False, column_tree=False)
    assert np.array_equal(ax.child_axes[0].images[0].get_array(), X)


def test_the_silhouette_plot_takes_p():
    ax = cv.plot.silhouette(IRIS, IRIS.target, "minkowski", p=0.3)
    assert ax.lines[0].get_xdata()[0] == cv.silhouette(IRIS, IRIS.target, "minkowski", p=0.3)
