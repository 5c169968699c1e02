import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import covey as cv

SAMPLES = Path(__file__).parent / "data/format-1"
FIVE = cv.datasets.load("five")
WORDS = pd.DataFrame({"a": ["x", "y", "x", None], "b": [True, False, True, True]})
RAMP = np.arange(48, dtype="u1").reshape(6, 8)


def results():
    codec, scaler = cv.ImageCodec.train(RAMP, 4), cv.Scaler.fit(FIVE)
    return {
        "tree": cv.linkage(FIVE),
        "mona": cv.mona(WORDS),
        "kmeans": cv.kmeans(FIVE, 2),
        "isodata": cv.isodata(FIVE, 2, max_std=9, min_distance=1),
        "choice": cv.choose_k(FIVE, [1, 2], criterion="silhouette"),
        "condorcet": cv.condorcet(WORDS),
        "scatter": cv.scatter(FIVE, [0, 0, 1, 1, 1]),
        "som": cv.som(FIVE, 2).label_units(FIVE, list("aabbb")),
        "codebook": cv.lbg(FIVE, 2),
        "codec": codec,
        "encoded": codec.encode(RAMP),
        "scaled": cv.Scaled(scaler, cv.kmeans(scaler.transform(FIVE), 2)),
        "table": cv.Table(np.array([["a", 1.5], [None, 2]], object), columns=("p", "q")),
    }


def assert_same(a, b):
    assert type(a) is type(b)
    if isinstance(a, np.ndarray):
        assert_array_equal(a, b, strict=True)
    elif isinstance(a, tuple):
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    elif hasattr(a, "__dict__"):
        assert_same(tuple(vars(a).values()), tuple(vars(b).values()))
    else:
        assert a == b


@pytest.mark.parametrize("result", results().values(), ids=results())
def test_round_trip(tmp_path, result):
    cv.save(result, tmp_path / "saved")
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]
    assert_same(cv.load(tmp_path / "saved"), result)
    assert repr(cv.load(tmp_path / "saved")) == repr(result)


def test_format_1_still_opens():
    stored = {path.stem: cv.load(path) for path in SAMPLES.iterdir()}
    assert set(stored) == set(results())
    assert stored["tree"].heights == pytest.approx([4, 8, 10.3923, 24.0499], abs=1e-4)
    assert stored["tree"].names == FIVE.names
    for name in ("kmeans", "isodata", "choice", "codebook", "som"):
        labels = stored[name].predict(FIVE)
        assert labels[0] == labels[1] != labels[3] == labels[4]
    assert_array_equal(stored["scaled"].predict(FIVE), stored["scaled"].model.labels)
    for name in ("mona", "condorcet"):
        assert stored[name].predict(WORDS).tolist() == [0, 1, 0, 0]
    assert stored["som"].classify(FIVE.data[[0, 4]]).tolist() == ["a", "b"]
    assert_array_equal(stored["codec"].decode(stored["encoded"]), RAMP)


@given(st.floats(0, 0.999), st.integers(1, 255))
def test_damage_is_refused_or_harmless(tmp_path_factory, where, change):
    data, path = (
        bytearray((SAMPLES / "mona.npz").read_bytes()),
        tmp_path_factory.getbasetemp() / "damaged",
    )
    position = int(where * len(data))
    path.write_bytes(data[:position])
    with pytest.raises(ValueError, match="damaged"):
        cv.load(path)
    data[position] ^= change
    path.write_bytes(data)
    try:
        assert_same(cv.load(path), cv.load(SAMPLES / "mona.npz"))
    except ValueError as error:
        assert "damaged" in str(error)


def test_foreign_and_newer_files(tmp_path):
    np.savez(tmp_path / "foreign.npz", x=[1])
    np.savez(
        tmp_path / "newer.npz", manifest=np.frombuffer(json.dumps({"version": 2}).encode(), "u1")
    )
    with pytest.raises(ValueError, match="not a file that covey saved"):
        cv.load(tmp_path / "foreign.npz")
    with pytest.raises(ValueError, match="version 2: upgrade"):
        cv.load(tmp_path / "newer.npz")


def test_a_failed_save_keeps_the_old_file(tmp_path):
    (tmp_path / "model").write_text("old")
    with pytest.raises(TypeError):
        cv.save("no result", tmp_path / "model")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["kmeans", "mona", "condorcet"])
def test_parts_that_do_not_fit_together(tmp_path, name):
    arrays = dict(np.load(SAMPLES / f"{name}.npz"))
    np.savez(tmp_path / "edited.npz", **arrays | {"labels": arrays["labels"] + 10**12})
    with pytest.raises(ValueError, match="do not fit together"):
        cv.load(tmp_path / "edited.npz")
