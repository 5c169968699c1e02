from functools import partial
from typing import Any

import numpy as np

import covey as cv
from bench.data import blocks, image, make
from bench.harness import Job, Row
from bench.peers import in_r, peer


def fits_as_well(X: np.ndarray, ours: cv.SOM, units: Any) -> bool:
    """The schedules differ, so the maps need only quantize about equally well."""
    theirs = cv.SOM(np.reshape(units, ours.weights.shape).astype(X.dtype))
    return ours.quantization_error(X) <= 1.1 * theirs.quantization_error(X)


def batch(n: int, d: int, side: int, shape: str = "blobs") -> Job:
    X = make(shape, n, d, "f4")
    peers = {
        "fastersom": lambda: (
            peer("fastersom:BatchSOM")(side, side, 10, random_state=0).fit(X).weights_
        )
    }
    return Job(lambda: cv.som(X, (side, side), epochs=10), peers, partial(fits_as_well, X))


def online(n: int, d: int, side: int) -> Job:
    X = make("blobs", n, d)

    def minisom() -> np.ndarray:
        model = peer("minisom:MiniSom")(side, side, d, sigma=side / 4, random_seed=0)
        model.train(X, n, random_order=True)
        return model.get_weights()

    call = f"som(X, somgrid({side}, {side}), rlen = 1, keep.data = FALSE)"
    peers = {"R kohonen": lambda: in_r("kohonen", X, call, "t(fit$codes[[1]])"), "MiniSom": minisom}
    return Job(
        lambda: cv.som(X, (side, side), mode="online", epochs=1), peers, partial(fits_as_well, X)
    )


def quality(codec: cv.ImageCodec, picture: np.ndarray) -> float:
    return cv.psnr(picture, codec.decode(codec.encode(picture)))


def codebook(name: str) -> Job:
    picture = image(name)
    X = blocks(picture).astype(np.float32)
    peers = {"scikit-learn": lambda: peer("sklearn.cluster:KMeans")(256, random_state=0).fit(X)}
    return Job(
        lambda: cv.ImageCodec.train(picture),
        peers,
        lambda codec, theirs: (
            quality(codec, picture) >= 10 * np.log10(255**2 * X.size / theirs.inertia_)
        ),
        lambda codec: f"{quality(codec, picture):.2f} dB",
    )


def shared_codebook() -> Job:
    pictures = [image(f"{name}.pgm") for name in ("peppers", "jetplane", "lake", "boat")]
    return Job(
        lambda: cv.ImageCodec.train(pictures),
        {},
        lambda *_: True,
        lambda codec: f"Peppers {quality(codec, pictures[0]):.2f} dB; published 30.86 dB",
    )


ROWS = [
    Row("target/lbg peppers", partial(codebook, "peppers.pgm"), 4),
    Row("target/lbg four images", shared_codebook),
    Row("target/som batch 50000x16 20x20", partial(batch, 50_000, 16, 20), 4),
    Row("target/som batch 20000x128 30x30", partial(batch, 20_000, 128, 30)),
    Row("target/som online 50000x16 20x20", partial(online, 50_000, 16, 20), 15),
    Row("wide/lbg camera", partial(codebook, "camera.png")),
    Row("wide/lbg lake", partial(codebook, "lake.pgm")),
    Row("wide/som batch 30001x37 13x13 uniform", partial(batch, 30_001, 37, 13, "uniform")),
    Row("wide/som batch 1797x64 15x15 digits", partial(batch, 1797, 64, 15, "digits")),
    Row("wide/som online 10000x100 9x9", partial(online, 10_000, 100, 9)),
]
