"""vq train, encode and decode."""

import os
from argparse import Namespace
from typing import Any

import covey as cv
from covey.cli.inputs import execution
from covey.cli.report import Report


def _load(path: str, kind: type, what: str) -> Any:
    loaded = cv.load(path)
    if not isinstance(loaded, kind):
        raise ValueError(f"{path} is not {what}: it holds a {type(loaded).__name__}")
    return loaded


def _codec(options: Namespace) -> Any:
    return _load(options.model, cv.ImageCodec, "a codebook from covey vq train")


def train(options: Namespace) -> Report:
    from covey.storage.store import write_result

    block = options.block if len(options.block) == 2 else options.block[0]
    images = [cv.read_image(path) for path in options.images]
    codec = cv.ImageCodec.train(
        images, options.size, block, seed=options.seed, **execution(options)
    )
    report = Report(write=lambda file, _: write_result(codec, file), draw=codec.plot)
    report.add(
        codewords=len(codec.codewords), block="x".join(map(str, codec.block)), images=len(images)
    )
    quality = [cv.psnr(image, codec.decode(codec.encode(image))) for image in images]
    report.facts["psnr"] = quality
    report.add_table(
        ["image", "PSNR, dB"],
        [
            [os.path.basename(path), value]
            for path, value in zip(options.images, quality, strict=True)
        ],
    )
    return report


def encode(options: Namespace) -> Report:
    codec, image = _codec(options), cv.read_image(options.input)
    encoded = codec.encode(image, threads=options.threads)
    restored, data = codec.decode(encoded), encoded.to_bytes()
    report = Report(
        write=lambda file, _: file.write(data), draw=lambda: cv.plot.comparison(image, restored)
    )
    report.add(
        bytes=len(data), bits_per_pixel=encoded.bits_per_pixel, psnr=cv.psnr(image, restored)
    )
    return report


def decode(options: Namespace) -> Report:
    from covey.vq.images import image_bytes

    image = _codec(options).decode(_load(options.input, cv.EncodedImage, "an encoded image"))
    report = Report(
        write=lambda file, path: file.write(image_bytes(image, ".png" if path == "-" else path))
    )
    report.add(height=image.shape[0], width=image.shape[1])
    return report
