"""Threads, forks, Ctrl-C, memory limits, instruction sets and odd arrays, for every function."""

import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from inputs import make, run_python
from numpy.testing import assert_allclose, assert_array_equal

import covey as cv


def thirds(X):
    return np.arange(len(X)) % 3


CALLS = {
    "pdist": lambda X, **o: cv.pdist(X, **o),
    "cdist": lambda X, **o: cv.cdist(X, X, **o),
    "standardize": lambda X, **o: cv.standardize(X, **o),
    **{
        m: lambda X, m=m, **o: cv.linkage(X, m, **o).heights
        for m in ("single", "ward", "median", "average", "genie")
    },
    "single cityblock": lambda X, **o: cv.linkage(X, "single", "cityblock", **o).matrix,
    "complete cityblock": lambda X, **o: cv.linkage(X, "complete", "cityblock", **o).matrix,
    "diana": lambda X, **o: cv.diana(X, **o).heights,
    "cophenetic_correlation": lambda X, **o: cv.linkage(X).cophenetic_correlation(cv.pdist(X), **o),
    "kmeans": lambda X, **o: cv.kmeans(X, 3, **o).labels,
    "kmeans centres": lambda X, **o: cv.kmeans(X, 30, **o).sse,
    "forgy": lambda X, **o: cv.forgy(X, 3, **o).labels,
    "isodata": lambda X, **o: cv.isodata(X, 3, **o).labels,
    "choose_k": lambda X, **o: cv.choose_k(X, range(1, 4), **o).sse,
    "lbg": lambda X, **o: cv.lbg(X, 4, **o).distortion,
    "som": lambda X, **o: cv.som(X, (3, 4), **o).umatrix(),
    "online som": lambda X, **o: cv.som(X, (3, 4), mode="online", **o).umatrix(),
    "scatter": lambda X, **o: cv.scatter(X, thirds(X), **o).within,
    "silhouette": lambda X, **o: cv.silhouette(X, thirds(X), **o),
    "calinski_harabasz": lambda X, **o: cv.calinski_harabasz(X, thirds(X), **o),
    "davies_bouldin": lambda X, **o: cv.davies_bouldin(X, thirds(X), **o),
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


@every_call
@pytest.mark.parametrize("shape", ["blobs", "grid"])
def test_threads_do_not_change_a_bit(call, shape):
    X = make(shape, 3000, 5)
    assert_array_equal(call(X, threads=1), call(X, threads=5))


def test_threads_do_not_change_sharded_sums():
    X = make("normal", 100_000, 9)
    for k in (4, 1000):
        assert_array_equal(
            *(cv.kmeans(X, k, init=X[:k], max_iter=6, threads=t).centers for t in (1, 3))
        )


@every_call
def test_odd_arrays(call):
    X = np.round(make("blobs", 40, 3) * 50)
    unaligned = np.frombuffer(b" " + X.tobytes(), offset=1).reshape(X.shape)
    forms = [
        X.tolist(),
        np.asfortranarray(X),
        np.repeat(X, 2, axis=1)[:, ::2],
        X[::-1].copy()[::-1],
    ]
    forms += [X.astype(dtype) for dtype in (">f8", "i2", "f2", object, np.longdouble)]
    for form in [*forms, unaligned, np.ma.masked_array(X), cv.Table(X)]:
        assert_array_equal(np.asarray(call(form)), call(X))


@every_call
@pytest.mark.parametrize("dtype", "fd")
def test_a_large_offset_changes_nothing(call, dtype):
    X = (np.round(make("blobs", 300, 3) * 64) / 64).astype(dtype)
    offset, tolerance = (1e9, 1e-5) if dtype == "d" else (1e4, 1e-2)
    assert_allclose(call(X + offset), call(X), rtol=tolerance, atol=tolerance)


@every_call
def test_bad_values_are_named(call):
    for value in (np.nan, np.inf):
        X = make("normal", 40, 3)
        X[7, 2] = value
        masked = np.ma.masked_array(np.nan_to_num(X, posinf=0), ~np.isfinite(X))
        for form in (X, masked, list(masked)):
            with pytest.raises(ValueError, match="row 7, column 2"):
                call(form)
    for X in (
        [],
        np.empty((5, 0)),
        np.ones((4, 4, 4)),
        [[1, 2], [3]],
        [["a", "b"]] * 5,
        np.ones((4, 2)) * 1j,
    ):
        with pytest.raises((ValueError, TypeError)):
            call(X)


def assert_scales_with_the_data(call, dtype, exponent):
    X = make("blobs", 250, 3).astype(dtype)
    scaled = np.asarray(call(np.ldexp(X, exponent)), float)
    plain = np.asarray(call(X), float)
    with np.errstate(all="ignore"):
        candidates = np.stack([np.ldexp(scaled, -power * exponent) for power in range(3)])
        assert np.isclose(candidates, plain, rtol=1e-4, atol=0).any(axis=0).all()


@every_call
@pytest.mark.parametrize(("dtype", "exponent"), [("d", -450), ("d", 480), ("f", -40), ("f", 50)])
def test_magnitudes_whose_squares_fit_the_type_are_right(call, dtype, exponent):
    assert_scales_with_the_data(call, dtype, exponent)


@every_call
@pytest.mark.parametrize(
    ("dtype", "exponent"),
    [("d", -1000), ("d", 505), ("d", 1015), ("f", -100), ("f", 60), ("f", 120)],
)
def test_magnitudes_beyond_those_are_right_or_refused(call, dtype, exponent):
    try:
        assert_scales_with_the_data(call, dtype, exponent)
    except ValueError as error:
        assert "flow" in str(error)


def test_calls_from_several_threads():
    X = make("blobs", 1500, 4)
    with ThreadPoolExecutor(6) as pool:
        for call, result in zip(
            CALLS.values(), pool.map(lambda call: call(X), CALLS.values()), strict=True
        ):
            assert_array_equal(result, call(X))


@posix_only
def test_fork():
    code = """
import os, numpy as np
from test_runtime import CALLS, make
X = make("blobs", 1500, 4)
before = [call(X, threads=2) for call in CALLS.values()]
if os.fork() == 0:
    os._exit(not all(map(np.array_equal, before, (call(X, threads=2) for call in CALLS.values()))))
print(os.wait()[1])"""
    assert run_python(code, cwd=Path(__file__).parent) == "0\n"


LONG_CALLS = {
    "pdist": lambda X: cv.pdist(X[:9000], "minkowski", p=2.5),
    "long rows": lambda X: cv.pdist(X.reshape(1000, -1), "minkowski", p=2.5),
    "scatter": lambda X: cv.scatter(np.tile(X.reshape(800, -1), (3, 1)), np.arange(2400) % 2),
    "ward": lambda X: cv.linkage(X),
    "median": lambda X: cv.linkage(X, "median"),
    "single": lambda X: cv.linkage(X, "single", "canberra"),
    "average": lambda X: cv.linkage(X[:, :10], "average"),
    "diana": lambda X: cv.diana(X),
    "kmeans": lambda X: cv.kmeans(X, 20_000),
    "exchange": lambda X: cv.kmeans(X, 50, method="exchange", init="forgy"),
    "choose_k": lambda X: cv.choose_k(X, range(1, 200)),
    "isodata": lambda X: cv.isodata(X, 100),
    "lbg": lambda X: cv.lbg(X, 20_000),
    "batch som": lambda X: cv.som(X, (50, 50), epochs=999),
    "fine_tune": lambda X: cv.SOM(X[None, :999]).fine_tune(X[:999], thirds(X[:999]), epochs=9999),
    "cdist": lambda X: cv.cdist(X[:500], X, "minkowski", p=2.5),
    "genie": lambda X: cv.linkage(X, "genie"),
    "mona": lambda X: cv.mona(np.eye(3000, dtype=bool)),
    "som": lambda X: cv.som(X, (50, 50), mode="online", epochs=999),
    "silhouette": lambda X: cv.silhouette(X, thirds(X)),
    "condorcet": lambda X: cv.condorcet(np.round(X[:, :20] * 3)),
}


@posix_only
@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_ctrl_c(call):
    X = make("normal", 100_000, 64)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(
        0.2, os.kill, (os.getpid(), signal.SIGINT)
    )  # runs only if the GIL is free
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call(X)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert cv.kmeans([0, 1, 10, 11], 2).sse == 1


def test_progress(capsys):
    # The core reports by the clock, so the work must be slow on any machine.
    X, reports = make("normal", 2000, 40), []
    slow = partial(cv.linkage, X, "average", "minkowski", p=2.7, threads=1)
    slow(progress=lambda *report: reports.append(report))
    # Python adds the last report itself, so only an earlier one shows that the core reports.
    assert any(done < total for done, total in reports)
    assert reports == sorted(reports)
    assert reports[-1][0] == reports[-1][1]
    with pytest.raises(ZeroDivisionError):
        slow(progress=lambda done, total: 1 / (done == total))
    cv.pdist(X[:5], progress=True)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    "call",
    [
        cv.pdist,
        lambda X: cv.cdist(X, X),
        lambda X: cv.linkage(X, "average", "cityblock"),
        lambda X: cv.linkage(X, "single").cophenetic(),
    ],
)
def test_too_large_is_refused_with_the_size(call):
    with pytest.raises(MemoryError, match=r"needs [48]000\.00 GB"):
        call(make("normal", 1_000_000, 2))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")
def test_a_process_limit_counts():
    code = """
import resource, numpy as np, covey as cv
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
try:
    cv.linkage(np.random.rand(20_000, 20), "average")
except MemoryError as error:
    print(error)"""
    assert re.search(r"needs 1.60 GB of memory, and 0.\d\d GB is available", run_python(code))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")
@pytest.mark.parametrize(
    ("limit", "shape"), [(10**9, (15_700, 20)), (2 * 10**9, (1_000_000, 3))], ids=["near", "late"]
)
def test_a_job_near_the_limit_is_refused_with_its_size(limit, shape):
    code = f"""
import resource, numpy as np, covey as cv
resource.setrlimit(resource.RLIMIT_AS, ({limit}, {limit}))
try:
    cv.linkage(np.random.rand(*{shape}), "average")
except MemoryError as error:
    print(error)"""
    assert re.search(
        r"needs \d.\d\d GB", run_python(code, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    )


@pytest.mark.parametrize(
    "call",
    [
        "cv.pdist(X[:1500])",
        "cv.kmeans(X, 3000)",
        "cv.kmeans(X, 3000, progress=lambda *_: time.sleep(0.05))",
        "cv.kmeans(da.from_array(X, 5000), 300)",
    ],
)
def test_exit_while_a_daemon_thread_works(call):
    code = f"""
import threading, time, dask, dask.array as da, numpy as np, covey as cv
dask.config.set(scheduler="sync")
X = np.random.rand(30_000, 20)
def work():
    while True:
        {call}
class SlowToGo:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
last = SlowToGo()
threading.Thread(target=work, daemon=True).start()
time.sleep(0.3)
print("done")"""
    assert run_python(code) == "done\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a sparse file")
def test_offsets_have_64_bits(tmp_path):
    n = 66_000  # over 2**31 distances
    D = np.memmap(tmp_path / "D", np.float32, "w+", shape=(n * (n - 1) // 2,))
    D[-1] = -1
    with pytest.raises(ValueError, match=f"row {n - 2}, column {n - 1} is negative"):
        cv.linkage(D, "single")


def test_settings_from_the_environment():
    def config(**variables):
        clean = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key}
        return run_python("import covey; covey.show_config()", env=clean | variables)

    assert "threads: 7" in config(OMP_NUM_THREADS="7")
    assert "threads: 3" in config(OMP_NUM_THREADS="7", COVEY_NUM_THREADS="3")
    assert "set: baseline" in config(COVEY_SIMD="baseline")


def test_import_needs_numpy_alone():
    loaded = run_python("import sys, covey; print(*sys.modules)").split()
    assert not {"narwhals", "pandas", "scipy", "matplotlib", "sklearn", "numpy.random"} & set(
        loaded
    )


@pytest.mark.parametrize("level", ["avx2", "baseline"])
def test_lower_instruction_sets(level):
    levels = ["baseline", "avx2", "avx512"]
    if levels.index(level) >= levels.index(cv._core.instruction_set):
        pytest.skip("not below the instruction set in use")
    files = [
        Path(__file__).with_name(f"test_{name}.py")
        for name in (
            "distance",
            "linkage",
            "dendrogram",
            "kmeans",
            "som",
            "scores",
            "categorical",
            "divisive",
        )
    ]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-qx",
        "-p",
        "no:cacheprovider",
        "-k",
        "not 20000 and not matrix_comes_late",
        *files,
    ]
    done = subprocess.run(
        command,
        env=os.environ | {"COVEY_SIMD": level, "COVEY_EXAMPLES": "20"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("make_result", "shape"),
    [(cv.Dendrogram, (1, 4)), (cv.SOM, (1, 2, 2)), (lambda array: cv.Codebook(array, ()), (2, 2))],
)
def test_a_result_leaves_the_callers_array_alone(make_result, shape):
    array = np.array([0, 1, 1, 2.0]).reshape(shape)
    held = next(iter(vars(make_result(array)).values()))
    array[...] = 7
    assert held.ravel().tolist() == [0, 1, 1, 2]
    assert not held.flags.writeable


def test_results_pickle():
    result = pickle.loads(pickle.dumps(cv.kmeans([0, 1, 10, 11], 2)))
    assert result.sse == 1
    assert not result.centers.flags.writeable
