import os
import signal
import sys

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from inputs import make, run_python, separated
from numpy.testing import assert_allclose, assert_array_equal

import covey as cv
from covey._streaming import chunks
from covey._streaming.dask_chunks import DaskChunks

X = make("blobs", 6000, 4)
LAZY = da.from_array(X, (301, 3))


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


def test_equals_the_run_in_memory(client):
    options = {"init": X[:9], "max_iter": 8, "sample_weight": np.arange(6000) % 3}
    spread, local = cv.kmeans(LAZY, 9, **options), cv.kmeans(X, 9, **options)
    assert isinstance(spread.labels, da.Array)
    assert_array_equal(spread.labels, local.labels)
    assert_array_equal(spread.sizes, local.sizes)
    assert_allclose(spread.centers, local.centers, rtol=1e-12)
    assert spread.sse == pytest.approx(local.sse, rel=1e-12)
    assert isinstance(local.predict(LAZY), da.Array)

    few = LAZY.rechunk(3000)
    options = {"init": X[:6].reshape(2, 3, 4), "epochs": 3}
    assert_allclose(cv.som(few, **options).weights, cv.som(X, **options).weights, rtol=1e-10)
    assert_allclose(
        cv.lbg(few, 3, refine=False).vectors, cv.lbg(X, 3, refine=False).vectors, rtol=1e-10
    )


def test_seeding_is_distributed(client):
    points, labels = separated(12, 6000, 3)
    lazy = da.from_array(points[np.argsort(labels)], (1000, 3))
    assert cv.adjusted_rand(cv.kmeans(lazy, 12).labels.compute(), np.sort(labels)) == 1
    assert cv.forgy(lazy, 4, max_iter=2).sizes.all()
    assert cv.som(lazy, (3, 3), epochs=2).hits(lazy).sum() == 6000


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_worker_may_die(client, monkeypatch):
    step, victims = DaskChunks.step, [*client.run(os.getpid).values()][:1] + [None] * 2

    def step_with_a_death(self, centers):
        if victims and (victim := victims.pop()):
            os.kill(victim, signal.SIGKILL)
        return step(self, centers)

    monkeypatch.setattr(DaskChunks, "step", step_with_a_death)
    spread = cv.kmeans(LAZY.rechunk(1000).persist(), 9, init=X[:9], max_iter=6)
    assert not victims
    assert_allclose(spread.centers, cv.kmeans(X, 9, init=X[:9], max_iter=6).centers, rtol=1e-12)


@pytest.mark.parametrize(
    "call",
    [
        cv.linkage,
        cv.pdist,
        cv.choose_k,
        cv.condorcet,
        lambda X: cv.isodata(X, 2),
        lambda X: cv.kmeans(X, 2, method="hartigan"),
        lambda X: cv.som(X, mode="online"),
    ],
)
def test_the_rest_refuse(call):
    with pytest.raises((TypeError, ValueError), match="Dask"):
        call(LAZY)


def test_an_error_names_the_row_of_the_whole_array(client):
    broken = X.copy()
    broken[4321, 1] = np.nan
    with pytest.raises(ValueError, match="row 4321, column 1"):
        cv.kmeans(da.from_array(broken, 1000), 3)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")
def test_a_file_twice_the_memory_cap(tmp_path):
    block, labels = separated(5, 50_000, 64)
    rows = np.lib.format.open_memmap(tmp_path / "big.npy", "w+", np.float32, (2_000_000, 64))
    rows.reshape(40, *block.shape)[:] = block
    code = f"""
import resource, numpy as np, covey as cv
resource.setrlimit(resource.RLIMIT_DATA, ({rows.nbytes // 2},) * 2)
X = cv.read_table({str(tmp_path / "big.npy")!r})
result = cv.kmeans(X, 5, threads=2)
assert (result.predict(X, threads=2) == result.labels).all()
print(result.sse / 40, cv.lbg(X, 1, threads=2).distortion)
print(cv.som(X, 5, epochs=2, threads=2).epochs)"""
    sse, distortion, epochs = map(
        float, run_python(code, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}).split()
    )
    assert sse == pytest.approx(np.trace(cv.scatter(block, labels).within), rel=1e-5)
    assert (distortion, epochs) == pytest.approx((block.var(axis=0).mean(), 2), rel=1e-5)


def test_an_error_in_predict_names_the_row_of_the_whole_array(client):
    broken = np.tile(X, (3, 1))
    broken[12345, 1] = np.nan
    with pytest.raises(ValueError, match="row 12345, column 1"):
        cv.kmeans(X, 3).predict(da.from_array(broken, 5000)).compute()


def test_pure_delayed_calls_see_each_steps_centres(client):
    with dask.config.set(delayed_pure=True):
        spread = cv.kmeans(LAZY, 9, init=X[:9], max_iter=8)
    assert_allclose(spread.centers, cv.kmeans(X, 9, init=X[:9], max_iter=8).centers, rtol=1e-12)


@pytest.mark.parametrize(
    "fit",
    [
        lambda X, start: cv.kmeans(X, 6, init=start, max_iter=15).centers,
        lambda X, start: cv.lbg(X, 3, refine=False, tol=1e-2).vectors,
        lambda X, start: cv.som(X, init=start.reshape(2, 3, -1), epochs=3).units,
    ],
)
@pytest.mark.parametrize("where", ["dask", "file"])
def test_float32_far_from_the_origin_streams_alike(fit, where, tmp_path, monkeypatch):
    rows = (make("normal", 3000, 3) + 1e6).astype("f")
    np.save(tmp_path / "rows.npy", rows)
    monkeypatch.setattr(chunks, "_CHUNK_BYTES", 2**14)
    monkeypatch.setattr(chunks, "_LARGE_FILE_BYTES", 0)
    streamed = da.from_array(rows, 1500) if where == "dask" else np.load(tmp_path / "rows.npy", "r")
    with dask.config.set(scheduler="sync"):
        assert_allclose(fit(streamed, rows[:6]), fit(rows, rows[:6]), rtol=0, atol=1e-6)
