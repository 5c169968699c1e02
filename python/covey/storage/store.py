"""Results on disk: one .npz file with no pickle inside, as docs/files.md describes."""

import io
import json
import os
import tokenize
import zipfile
import zlib
from typing import Any, BinaryIO

import numpy as np

from covey import _core
from covey._files import Path, replacing
from covey._result import Result
from covey._types import Array
from covey.categorical.condorcet import CondorcetPartition
from covey.categorical.mona import Mona, follow_rules
from covey.hierarchy.dendrogram import Dendrogram
from covey.maps.result import SOM
from covey.partition.choose_k import KChoice
from covey.partition.isodata import IsodataPartition, IsodataStep
from covey.partition.result import Partition
from covey.stats.scaled import Scaled
from covey.stats.scaler import Scaler
from covey.stats.scores import Scatter
from covey.tables.table import Table
from covey.vq.codebook import Codebook
from covey.vq.codec import ImageCodec
from covey.vq.encoded import MAGIC, EncodedImage

VERSION = 1

# The names in the file, and the kinds and numbers of axes that each type's arrays must have.
_PARTITION = {"labels": ("i", 1), "centers": ("f", 2), "sizes": ("i", 1)}
_TYPES: dict[str, tuple[type, dict[str, tuple[str, int]]]] = {
    "Dendrogram": (Dendrogram, {"matrix": ("f", 2)}),
    "Mona": (Mona, {"labels": ("i", 1), "nodes": ("i", 2), "fills": ("i", 2)}),
    "Partition": (Partition, _PARTITION),
    "IsodataPartition": (IsodataPartition, _PARTITION),
    "IsodataStep": (IsodataStep, {}),
    "KChoice": (KChoice, {"scores": ("f", 1)}),
    "CondorcetPartition": (
        CondorcetPartition,
        {"labels": ("i", 1), "mode_codes": ("i", 2), "records": ("i", 2)},
    ),
    "Scatter": (Scatter, {"within": ("f", 2), "between": ("f", 2), "total": ("f", 2)}),
    "SOM": (SOM, {"weights": ("f", 3)}),
    "Codebook": (Codebook, {"vectors": ("f", 2)}),
    "ImageCodec": (ImageCodec, {"codewords": ("u", 4)}),
    "Scaler": (Scaler, {"center": ("f", 1), "scale": ("f", 1)}),
    "Scaled": (Scaled, {}),
    "Table": (Table, {}),
}
_NAMES = {cls: name for name, (cls, _) in _TYPES.items()}


def _describe(value: Any, key: str, arrays: dict[str, Any]) -> Any:
    if type(value) in _NAMES:
        fields = {
            name: _describe(field, f"{key}{name}.", arrays) for name, field in vars(value).items()
        }
        return {"type": _NAMES[type(value)], "fields": fields}
    if isinstance(value, tuple):
        return [
            item if isinstance(item, str) else _describe(item, f"{key}{i}.", arrays)
            for i, item in enumerate(value)
        ]
    if isinstance(value, np.generic):
        return value.item()
    if not hasattr(value, "dtype"):
        return value
    if value.dtype == object:
        return {"cells": value.tolist()}
    arrays[key[:-1]] = np.asarray(value)
    return {"array": key[:-1]}


def _within(values: Array, low: int, high: Any) -> bool:
    return bool(((low <= values) & (values < high)).all())


def _is_consistent(result: Any) -> bool:
    """Whether every number that points into another part stays inside it."""
    match result:
        case Dendrogram(matrix=matrix, names=names):
            _core.check_linkage(matrix)
            return names is None or len(names) == result.n_leaves
        case Partition(labels=labels, centers=centers, sizes=sizes):
            return len(sizes) == len(centers) and _within(labels, 0, len(centers))
        case CondorcetPartition(labels=labels, mode_codes=modes, records=records, levels=levels):
            counts = [len(values) for values in levels]
            return (
                len(result.edges) in (0, len(levels))
                and _within(labels, 0, len(modes))
                and _within(modes, -1, counts)
                and _within(records, -1, counts)
            )
        case Mona(labels=labels, nodes=nodes, fills=fills, levels=levels):
            follow_rules(np.zeros((1, len(levels)), np.int8), nodes, fills)
            groups = len(nodes) + 1
            return (
                np.array_equal(np.unique(labels), np.arange(groups))
                and _within(nodes[:, 1], 1, groups)
                and _within(nodes[:, 3:], -groups, groups)
                and all(len(levels[column]) == 2 for column in nodes[:, 0])
            )
        case SOM(unit_codes=codes, classes=classes) if codes is not None:
            return len(codes) == len(result.units) and _within(codes, 0, len(classes))
    return True


def _rebuild(entry: Any, arrays: Any) -> Any:
    if isinstance(entry, list):
        return tuple(_rebuild(item, arrays) for item in entry)
    if not isinstance(entry, dict):
        return entry
    if "cells" in entry:
        return np.array(entry["cells"], object)
    if "array" in entry:
        array: Array = arrays[entry["array"]]
        return np.ascontiguousarray(array, array.dtype.newbyteorder("="))
    cls, expected = _TYPES[entry["type"]]
    fields = {name: _rebuild(field, arrays) for name, field in entry["fields"].items()}
    if cls is KChoice:  # 0.1 stored neither of these
        fields = {"clustered": fields["best"] > 1, "groups": None} | fields
    result = cls(**fields)
    for name, form in expected.items():
        if (getattr(result, name).dtype.kind, getattr(result, name).ndim) != form:
            raise ValueError(f"its {name} has the wrong form")
    if not _is_consistent(result):
        raise ValueError(f"the parts of its {entry['type']} do not fit together")
    return result


def write_result(result: Result | Table, file: BinaryIO) -> None:
    if isinstance(result, EncodedImage):
        file.write(result.to_bytes())
        return
    if type(result) not in _NAMES:
        raise TypeError(f"result must be one of covey's results, not {type(result).__name__}")
    arrays: dict[str, Any] = {}
    manifest = {"format": "covey", "version": VERSION, "result": _describe(result, "", arrays)}
    np.savez(file, manifest=np.frombuffer(json.dumps(manifest).encode(), np.uint8), **arrays)


def save(result: Result | Table, path: Path) -> None:
    """Store any result at exactly this path, replacing the file only once the new one is whole."""
    with replacing(path) as file:
        write_result(result, file)


def load(path: Path) -> Any:
    """Open what `save` stored. It runs no code from the file."""
    name = os.fspath(path)
    with open(path, "rb") as file:
        data = file.read(len(MAGIC))
        if not data.startswith((MAGIC, b"PK")):
            raise ValueError(f"{name} is not a file that covey saved")
        data += file.read()
    try:
        if data.startswith(MAGIC):
            return EncodedImage.from_bytes(data)
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            if "manifest" not in arrays:
                raise ValueError("it is not a file that covey saved")
            _core.require_memory(float(sum(item.file_size for item in arrays.zip.infolist())), name)
            manifest = json.loads(arrays["manifest"].tobytes())
            if manifest["version"] > VERSION:
                raise ValueError(f"it has format version {manifest['version']}: upgrade covey")
            return _rebuild(manifest["result"], arrays)
    except ValueError as error:
        raise ValueError(f"cannot load {name}: {error}") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        LookupError,
        TypeError,
        AttributeError,
        RuntimeError,
        SyntaxError,
        tokenize.TokenError,
    ) as error:
        raise ValueError(f"cannot load {name}: it is damaged or cut short ({error})") from None
