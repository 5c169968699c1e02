import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inputs import make, seeds
from numpy.testing import assert_allclose, assert_array_equal

import covey as cv

IRIS = cv.standardize(cv.datasets.load("iris"))


@pytest.mark.parametrize("mode", ["batch", "online"])
@pytest.mark.parametrize("lattice", ["rectangular", "hexagonal"])
@given(
    st.sampled_from([(1, 7), (4, 5), (5, 3), (6, 19)]),
    st.sampled_from(["gaussian", "bubble"]),
    st.booleans(),
    seeds,
)
def test_equals_the_naive_map(mode, lattice, shape, kernel, toroidal, seed):
    toroidal = toroidal and shape[0] != 5
    X, start = make("normal", 60, 3, seed), np.random.default_rng(seed).normal(size=(*shape, 3))
    # Wide bubbles make equal units, between which only rounding decides.
    sigma, epochs = ((1.9, 1), 1 if mode == "batch" else 4) if kernel == "bubble" else ((2, 0.8), 4)
    rate = (0.4, 0.05)
    som = cv.som(
        X,
        shape,
        lattice=lattice,
        kernel=kernel,
        mode=mode,
        init=start,
        epochs=epochs,
        sigma=sigma,
        learning_rate=rate,
        toroidal=toroidal,
        seed=seed,
    )
    assert_allclose(
        som.weights,
        naive.som(X, start, lattice, kernel, mode, toroidal, epochs, sigma, rate, seed),
        atol=1e-9,
    )


@pytest.mark.parametrize("mode", ["batch", "online"])
@pytest.mark.parametrize("dtype", "fd")
def test_defaults_give_a_good_map(mode, dtype):
    digits = pytest.importorskip("sklearn.datasets").load_digits().data / 16
    for X, side, limit in [(IRIS.data.astype(dtype), 8, 0.37), (digits.astype(dtype), 15, 1.19)]:
        som = cv.som(X, (side, side), mode=mode)
        assert som.quantization_error(X) <= limit
        assert som.topographic_error(X) <= 0.06


@pytest.mark.parametrize("shape", [(5, 5), (6, 7), (7, 6)])
def test_hexagonal_geometry(shape):
    places = cv.SOM(np.zeros((*shape, 2)), "hexagonal").positions
    assert_allclose(cv.SOM(places.reshape(*shape, 2), "hexagonal").umatrix(), 1)
    for unit in (2 * shape[1] + 2, 3 * shape[1] + 2):
        for mode in ("batch", "online"):
            options = {
                "lattice": "hexagonal",
                "kernel": "bubble",
                "sigma": 1,
                "epochs": 1,
                "mode": mode,
            }
            moved = cv.som(places[[unit]] + 0.01, shape, init=places, **options).units != places
            assert moved.any(axis=1).sum() == 7


def test_the_pca_start_spans_the_data():
    X = np.random.default_rng(0).random((500, 2)) * [1000, 300] + 5000
    start = cv.som(X, (6, 10), epochs=0).units
    assert_allclose(np.ptp(start, axis=0), [1000, 300], rtol=0.4)
    assert_allclose(start.mean(axis=0), X.mean(axis=0))


def test_measures():
    X, som = IRIS.data, cv.som(IRIS, (5, 7), init="random", epochs=1, sigma=0.5)
    D = naive.distances(X, som.units)
    best, second = np.argsort(D, axis=1)[:, :2].T
    assert_array_equal(som.predict(X), best)
    assert_array_equal(som.hits(X).ravel(), np.bincount(best, minlength=35))
    assert som.quantization_error(X) == pytest.approx(D.min(axis=1).mean())
    assert som.topographic_error(X) == np.mean(
        np.abs(som.positions[best] - som.positions[second]).max(axis=1) > 1
    )


def test_labels_and_fine_tuning():
    y = np.array(["a", "b", "c"])[IRIS.target]
    som = cv.som(IRIS, (3, 3))
    with pytest.raises(ValueError, match="label_units"):
        som.classify(IRIS)
    labelled = np.mean(som.label_units(IRIS, y).classify(IRIS) == y)
    assert 0.75 < labelled < np.mean(som.fine_tune(IRIS, y).classify(IRIS) == y)


def test_tol_weights_offsets_and_sizes():
    assert cv.som(IRIS, 5, epochs=300, tol=0.01).epochs < 300
    weights = np.arange(150) % 3
    assert_allclose(
        cv.som(IRIS, (4, 4), sample_weight=weights).weights,
        cv.som(np.repeat(IRIS.data, weights, axis=0), (4, 4)).weights,
        atol=1e-9,
    )
    for mode in ("batch", "online"):
        far = (IRIS.data + 1e5).astype("f")
        assert cv.som(far, (8, 8), mode=mode).quantization_error(far) < 0.37
    assert 50 < len(cv.som(IRIS).units) < 75
    assert (cv.som(np.ones((5, 2)), (2, 2)).weights == 1).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shape": (0, 3)}, "shape"),
        ({"shape": (10**5, 10**5)}, "at most 1000000 units"),
        ({"shape": (3, 4), "lattice": "hexagonal", "toroidal": True}, "even number of rows"),
        ({"sigma": (1, 0)}, "sigma"),
        ({"learning_rate": 2}, "learning_rate"),
        ({"shape": (2, 2), "init": np.zeros((2, 3, 4))}, "init must have shape"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ValueError, match=message):
        cv.som(IRIS, **options)


@pytest.mark.parametrize("kernel", ["gaussian", "bubble"])
def test_a_fill_value_does_not_reach_distant_units(kernel):
    X = make("normal", 3000, 2)
    spoilt = np.r_[X, [[-1e20, -1e20]]]
    start = cv.som(X, (2, 40), epochs=0).weights.copy()
    start[0, 0] = -1e20
    options = {"init": start, "sigma": 1, "epochs": 1, "kernel": kernel}
    far = np.s_[:, 25:]
    assert_allclose(cv.som(spoilt, **options).weights[far], cv.som(X, **options).weights[far])
    assert len(np.unique(cv.som(spoilt, (20, 20), kernel=kernel).predict(X))) > 50


@pytest.mark.parametrize("kernel", ["gaussian", "bubble"])
@pytest.mark.parametrize("side", [6, 10])
@pytest.mark.parametrize(
    "fills",
    [[[-1e20, -1e20]], [[-9999, 0]], [[1e20, 1e20]] * 300, [[1e20, 0], [0, -1e9]]],
    ids=["one", "modest", "many", "two sizes"],
)
def test_fill_values_leave_a_small_map_as_good(fills, side, kernel):
    X = make("normal", 1000, 2)
    clean = cv.som(X, (side, side), kernel=kernel)
    spoilt = cv.som(np.r_[X, fills], (side, side), kernel=kernel)
    assert spoilt.quantization_error(X) < 1.15 * clean.quantization_error(X)
    assert spoilt.topographic_error(X) < 0.1
    assert_allclose(spoilt.units[spoilt.predict(fills)], fills)
