"""Writing a report: every file or none, and never over an input."""

import json
import math
import os
import sys
from argparse import Namespace
from typing import Any, BinaryIO

from covey._extras import need
from covey._files import Drafts
from covey.cli.report import Report

_PICTURES = ("png", "svg", "pdf", "eps", "jpg", "jpeg", "tif", "tiff")


def _paths(options: Namespace) -> list[str]:
    return [path for path in (options.output, options.plot, options.save, options.newick) if path]


def _picture_format(path: str) -> str:
    ending = os.path.splitext(path)[1][1:].lower()
    if ending not in _PICTURES:
        raise ValueError(f"--plot {path} must end in .png, .svg or .pdf")
    return ending


def _is_same_file(path: str, source: str) -> bool:
    if source == "-":
        try:
            return os.path.isfile(path) and os.path.samestat(
                os.stat(path), os.fstat(sys.stdin.fileno())
            )
        except OSError:
            return False
    return os.path.exists(path) and os.path.exists(source) and os.path.samefile(path, source)


def check_paths(options: Namespace) -> None:
    """Refuse, before any work, what could not be written or must not be."""
    given = vars(options)
    sources = [
        *given.get("images", ()),
        *(given[key] for key in ("input", "model") if key in given),
    ]
    paths = _paths(options)
    if len({os.path.realpath(path) for path in paths}) < len(paths):
        raise ValueError("two outputs name the same file")
    if options.json and "-" in paths:
        raise ValueError("--json and an output to - would both go to standard output")
    for path in (path for path in paths if path != "-"):
        if any(_is_same_file(path, source) for source in sources):
            raise ValueError(f"{path} is an input, and covey will not overwrite it")
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
            raise ValueError(f"cannot write {path}: it is a folder, or its folder does not exist")
    if options.plot:
        _picture_format(options.plot)
        need("matplotlib", "plot").use("agg")


def _jsonable(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist() if value.dtype.kind in "iub" else _jsonable(value.tolist())
    if isinstance(value, dict):
        return {key: _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def deliver(report: Report, options: Namespace) -> None:
    with Drafts() as drafts:

        def opened(path: str) -> BinaryIO:
            return sys.stdout.buffer if path == "-" else drafts.open(path)

        if options.plot and report.draw:
            report.draw().figure.savefig(
                opened(options.plot),
                format=_picture_format(options.plot),
                dpi=150,
                bbox_inches="tight",
            )
        if options.save:
            from covey.storage.store import write_result

            write_result(report.model, opened(options.save))
        if options.newick and report.newick:
            opened(options.newick).write(report.newick().encode() + b"\n")
        if options.output and report.write:
            report.write(opened(options.output), options.output)
        sys.stdout.flush()
    if options.json:
        print(json.dumps(_jsonable(report.facts | {"notes": report.notes})))
        return
    paths = _paths(options)
    lines = [report.lines[0], *(f"  {note}" for note in report.notes), *report.lines[1:]]
    lines += [f"wrote {path}" for path in paths if path != "-"]
    stream = sys.stderr if "-" in paths else sys.stdout
    text = "\n".join(lines).rstrip().replace("\n\n\n", "\n\n")
    print(
        text.encode(stream.encoding or "utf-8", "replace").decode(stream.encoding or "utf-8"),
        file=stream,
        flush=True,
    )
