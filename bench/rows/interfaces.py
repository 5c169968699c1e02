"""The command line, the C++ headers and Dask, each beside what a user would do otherwise."""

import atexit
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np

import covey as cv
from bench.data import make
from bench.harness import Job, Row, Timed
from bench.peers import peer
from bench.rows.partitions import error_of

SCRIPT = """
import sys, pandas, {0}
table = pandas.read_csv("in.csv")
table.assign(cluster={1}).to_csv("theirs.csv", index=False)"""
SCRIPTS = {
    "kmeans": SCRIPT.format(
        "sklearn.cluster as c", "c.KMeans(50, random_state=0).fit_predict(table)"
    ),
    "linkage": SCRIPT.format(
        "fastcluster as f, scipy.cluster.hierarchy as h",
        "h.fcluster(f.linkage_vector(table.values, 'ward'), 50, 'maxclust')",
    ),
}


@cache
def scratch() -> Path:
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    return Path(folder.name)


def command_line(command: str, n: int, d: int) -> Job:
    X = make("blobs", n, d).round(5)
    np.savetxt(
        scratch() / "in.csv",
        X,
        "%.5f",
        ",",
        header=",".join(f"x{j}" for j in range(d)),
        comments="",
    )

    def run(output: str, *arguments: str) -> Path:
        subprocess.run([sys.executable, *arguments], cwd=scratch(), check=True, capture_output=True)
        return scratch() / output

    def error(path: Path) -> float:
        return np.trace(cv.scatter(X, peer("pandas:read_csv")(path)["cluster"]).within)

    return Job(
        lambda: run("ours.csv", "-m", "covey", command, "in.csv", "-k", "50", "-o", "ours.csv"),
        {"a script": lambda: run("theirs.csv", "-c", SCRIPTS[command])},
        lambda ours, theirs: error(ours) <= error(theirs) * 1.003,
    )


@cache
def program() -> Path:
    source, built = Path(__file__).parent.parent / "headers.cpp", scratch() / "headers"
    flags = ["-std=c++20", "-O3", "-march=native", "-pthread", "-I", cv.get_include()]
    subprocess.run(["c++", *flags, source, "-o", built], check=True)
    return built


def headers(task: str, n: int, d: int) -> Job:
    X = make("blobs", n, d)
    X.tofile(scratch() / "in.bin")
    in_python = {
        "pdist": lambda: cv.pdist(X)[-1],
        "ward": lambda: cv.linkage(X).heights[-1],
        "kmeans": lambda: cv.kmeans(X, 100).sse,
    }

    def in_cpp() -> Timed:
        output = subprocess.check_output([program(), task, scratch() / "in.bin", str(n), str(d)])
        return Timed(*map(float, output.split()))

    return Job(in_cpp, {"covey in Python": in_python[task]}, partial(np.isclose, rtol=3e-3))


def on_dask(n: int, d: int, k: int) -> Job:
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    client = peer("distributed:Client")(**options)
    atexit.register(client.close)
    rows = make("blobs", n, d)
    X = peer("dask.array:from_array")(rows, (n // 8, d)).persist()
    peers = {"dask-ml": lambda: peer("dask_ml.cluster:KMeans")(k, random_state=0).fit(X)}
    return Job(
        lambda: cv.kmeans(X, k),
        peers,
        lambda ours, theirs: ours.sse <= error_of(rows, theirs.cluster_centers_) * 1.003,
    )


ROWS = [
    *(
        Row(f"interface/command line {command} {n}x10", partial(command_line, command, n, 10))
        for command, n in [
            ("kmeans", 150),
            ("kmeans", 1_000_000),
            ("linkage", 150),
            ("linkage", 30_000),
        ]
    ),
    # The headers should match the package, so their target is about 1.
    *(
        Row(f"interface/C++ {task} {n}x{d}", partial(headers, task, n, d), 0.8)
        for task, n, d in [("pdist", 4000, 64), ("ward", 50_000, 5), ("kmeans", 100_000, 16)]
    ),
    Row(
        "interface/dask 1000000x16 k=50", partial(on_dask, 1_000_000, 16, 50)
    ),  # last: its workers stay
]
