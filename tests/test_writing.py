"""A write is whole or it is an error, and a command's outputs appear together."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import covey as cv
from covey.cli import main

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and devices")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@linux_only
@pytest.mark.parametrize(
    "arguments",
    [
        *(f"kmeans iris -k 3 -o x.{ending}" for ending in ("npy", "csv", "tsv.gz", "xlsx")),
        "distances iris -o x.npy",
        "kmeans iris -k 3 --save x.npz",
        "kmeans iris -k 3 --plot x.jpg",
        "linkage iris --newick x.nwk",
    ],
)
def test_a_disk_that_fills_in_the_last_block(arguments, capsys):
    import resource

    path = Path(arguments.split()[-1])
    assert main(arguments.split()) == 0
    size = path.stat().st_size
    path.write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size - 20, limits[1]))
    try:
        status = main(arguments.split())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, folder()) == (1, {path.name: b"old"})
    assert "too large" in capsys.readouterr().err


@linux_only
@pytest.mark.parametrize("place", ["/dev/full", "/proc/tree.nwk"])
def test_one_failed_output_stops_them_all(place):
    Path("a.csv").write_text("old")
    assert main(f"linkage iris -k 3 -o a.csv --save b.npz --newick {place}".split()) == 1
    assert folder() == {"a.csv": b"old"}


def test_a_failed_rename_undoes_the_earlier_ones(monkeypatch):
    replace = os.replace

    def refuse_the_last(source, target):
        if target.endswith("a.csv"):
            raise PermissionError(13, "Permission denied")
        replace(source, target)

    Path("b.npz").write_text("old")
    monkeypatch.setattr(os, "replace", refuse_the_last)
    assert main("linkage iris -k 3 -o a.csv --save b.npz --newick c.nwk".split()) == 1
    assert folder() == {"b.npz": b"old"}


@linux_only
def test_sigterm_leaves_no_temporary_file():
    code = """
import signal, covey.cli, covey.cli.inputs
covey.cli.inputs.write_table = lambda *_: signal.raise_signal(signal.SIGTERM)
covey.cli.main("kmeans iris -k 3 -o a.csv --save b.npz".split())"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 128 + signal.SIGTERM
    assert folder() == {}


RANDOM = np.random.default_rng(0)
IMAGES = {
    "grey": RANDOM.integers(256, size=(30, 300), dtype="u1"),
    "deep": RANDOM.integers(2**16, size=(30, 40), dtype="u2"),
    "colour": RANDOM.integers(256, size=(30, 40, 3), dtype="u1"),
    "alpha": RANDOM.integers(256, size=(30, 40, 4), dtype="u1"),
}


@pytest.mark.parametrize("ending", ["png", "tif", "webp", "gif", "ppm", "ico", "bmp", "tga"])
@pytest.mark.parametrize("kind", IMAGES)
def test_an_image_is_right_or_refused(kind, ending):
    image = IMAGES[kind]
    try:
        cv.write_image(image, f"x.{ending}")
    except ValueError as error:
        assert "cannot hold" in str(error)
        assert folder() == {}
        assert ending not in ("png", "tif")
        assert (kind, ending) not in [("colour", "webp"), ("grey", "gif"), ("alpha", "ico")]
        return
    back = np.atleast_3d(cv.read_image(f"x.{ending}"))
    assert_array_equal(*np.broadcast_arrays(back, np.atleast_3d(image)))


def test_a_pillow_image_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6  # rotated by a quarter
    Image.fromarray(IMAGES["colour"]).save("photo.jpg", exif=exif)
    assert cv.read_image("photo.jpg").shape == (40, 30, 3)
    with Image.open("photo.jpg") as photo:
        assert cv.psnr("photo.jpg", photo) == np.inf


@linux_only
@pytest.mark.parametrize("room", [0.02, 0.99, 3])
def test_a_failed_workbook_is_one_line_of_error(room):
    np.save("x.npy", np.random.default_rng(0).normal(size=(3000, 3)))
    assert main("kmeans x.npy -k 2 -o x.xlsx".split()) == 0
    limit = int(room * Path("x.xlsx").stat().st_size)
    code = f"""
import resource, covey.cli
resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))
covey.cli.main("kmeans x.npy -k 2 -o x.xlsx".split())"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert line.startswith("covey: error:") and "too large" in line
