"""Tables from files."""

import gzip
import io
import os
import sys
import warnings
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from covey import _core
from covey._arguments import optional_integer
from covey._extras import need
from covey._files import Path
from covey._messages import Note, message, option
from covey._result import brief
from covey._types import Array
from covey.tables.course import is_course_format, read_course
from covey.tables.delimited import Dialect, read_delimited
from covey.tables.sheet import ColumnKey, Sheet
from covey.tables.table import Table

_NUMPY, _GZIP, _ZIP, _OLD_EXCEL = b"\x93NUMPY", b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BYTES_PER_TEXT_BYTE = 6  # memory that parsing takes
# Left to choose among all code pages, short Western files often come out as another one.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


def _as_utf8(raw: bytes, encoding: str | None) -> bytes:
    candidates = {"cp_isolation": [encoding] if encoding else _ENCODINGS, "threshold": 10.0}
    matches = need("charset_normalizer", "io").from_bytes(raw, **candidates)
    # Text is not valid UTF-8 by accident, however odd its characters look.
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None or "\0" in str(match):
        raise ValueError(
            message(
                "the file is not text in a known encoding; name one with {encoding}",
                encoding=option("encoding"),
            )
        )
    return str(match).removeprefix("\ufeff").encode()


def _worksheet_as_csv(raw: bytes, sheet: str | None) -> bytes:
    need("openpyxl", "io")
    try:
        options = {"sheet_name": None, "header": None, "dtype": object, "na_filter": False}
        sheets = need("pandas", "io").read_excel(io.BytesIO(raw), engine="openpyxl", **options)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, zlib.error) as error:
        raise ValueError(f"the file is not a readable xlsx workbook ({error})") from None
    found = [
        name for name, cells in sheets.items() if (name == sheet if sheet else not cells.empty)
    ]
    if len(found) != 1:
        raise ValueError(
            message(
                "the workbook has the sheets {names}; choose one with {sheet}",
                names=brief(list(sheets)),
                sheet=option("sheet"),
            )
        )
    text: str = sheets[found[0]].to_csv(header=False, index=False)
    return text.replace(" 00:00:00", "").encode()  # a date comes with a time


def _matrix(array: Array) -> Array:
    if array.ndim not in (1, 2) or array.size == 0:
        raise ValueError(f"the array must be 1-d or 2-d and not empty; its shape is {array.shape}")
    return array


def read_columns(
    path: Path, dialect: Dialect, sheet: str | None, encoding: str | None
) -> Sheet | Array:
    """Everything in a file: the array of a .npy file, else its columns."""
    if dialect.decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {dialect.decimal!r}")
    if dialect.sep is not None and len(dialect.sep) != 1:
        raise ValueError(f"sep must be one character, not {dialect.sep!r}")
    try:
        if path == "-":
            raw = sys.stdin.buffer.read()
        else:
            with open(os.fspath(path), "rb") as file:
                if file.peek(6).startswith(_NUMPY) and os.path.isfile(path):
                    return _matrix(np.load(path, mmap_mode="r"))
                _core.require_memory(
                    float(os.path.getsize(path) * _BYTES_PER_TEXT_BYTE), "reading this file"
                )
                raw = file.read()
        if raw.startswith(_GZIP):
            packed, raw, room = (
                gzip.GzipFile(fileobj=io.BytesIO(raw)),
                b"",
                _core.available_memory() / _BYTES_PER_TEXT_BYTE,
            )
            pieces = []
            while piece := packed.read(2**24):
                pieces.append(piece)
                if len(pieces) * 2**24 > room + 2**24:
                    raise MemoryError(
                        f"the file unpacks to more than {room / 1e9:.1f} GB, too much to read"
                    )
            raw = b"".join(pieces)
        if raw.startswith(_NUMPY):
            return _matrix(np.load(io.BytesIO(raw)))
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"the file is damaged or cut short ({error})") from None
    if raw.startswith(_OLD_EXCEL):
        raise ValueError("the file is an old or protected Excel workbook; save it as xlsx or CSV")
    if raw.startswith(_ZIP):
        return read_delimited(_worksheet_as_csv(raw, sheet), replace(dialect, sep=","))
    if not is_course_format(raw):  # that format needs no extra, and so no decoding
        raw = _as_utf8(raw, encoding)
    return read_course(raw) if is_course_format(raw) else read_delimited(raw, dialect)


def as_sheet(content: Sheet | Array) -> Sheet:
    return (
        content if isinstance(content, Sheet) else Sheet(list(content.reshape(len(content), -1).T))
    )


def to_table(
    content: Sheet | Array,
    columns: Sequence[ColumnKey] | None,
    drop: Sequence[ColumnKey],
    names: ColumnKey | bool | None,
    target: ColumnKey | bool | None,
    numbered: bool = False,
) -> Table:
    if not isinstance(content, Sheet) and not (columns or drop or names or target):
        return Table(content)
    columns, drop = ([x] if isinstance(x, str | int) else x for x in (columns, drop))  # type: ignore[assignment]
    return as_sheet(content).table(columns, drop, names, target, numbered)


def read_table(
    path: Path,
    *,
    columns: Sequence[ColumnKey] | None = None,
    drop: Sequence[ColumnKey] = (),
    names: ColumnKey | bool | None = None,
    target: ColumnKey | bool | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    missing: Sequence[str] | float = (),
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read CSV, TSV, a whitespace table, xlsx, .npy or the course format. "-" is standard input.

    columns, drop: the features to use or to leave out, by name or by position from 1.
    names, target: the columns of row names and of known classes. None finds them; False means none.
    sep, decimal, header, skip, sheet, encoding: settle what is otherwise found from the file.
    missing: further spellings of a missing value.
    The table's `notes` say what was skipped or set aside.
    """
    spellings = (
        (str(missing),) if isinstance(missing, str | int | float) else tuple(map(str, missing))
    )
    dialect = Dialect(sep, decimal, header, optional_integer("skip", skip, 0), spellings)
    table = to_table(read_columns(path, dialect, sheet, encoding), columns, drop, names, target)
    for note in table.notes:
        if isinstance(note, Note) and note.is_doubt:
            warnings.warn(note.remark, stacklevel=2)
    return table
