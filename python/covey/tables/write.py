"""Tables to files, with text kept as text."""

import csv
import gzip
import io
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np

from covey._extras import need
from covey._types import Array
from covey.tables.cells import is_number

_BATCH_CELLS = 500_000
_OTHER_FORMATS = ".json .parquet .feather .xls .ods .npz .h5 .pkl .html .zip .bz2 .xz".split()
_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_576, 16_384


def _defused(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, but not after an apostrophe."""
    risky = (
        isinstance(cell, str)
        and cell.lstrip(" ").startswith(tuple("=+-@\t\r"))
        and not is_number(cell)
    )
    return "'" + cell if risky else cell


def _cells(values: Array) -> list[Any]:
    if values.dtype.kind == "O":
        return [None if cell != cell else cell for cell in values]
    if values.dtype.kind != "f" or not (gaps := np.isnan(values)).any():
        return list(values.tolist())
    known = np.where(gaps, 0, values)
    whole = (np.abs(known) < 2**53).all() and (
        known % 1 == 0
    ).all()  # integers that a gap made floats
    return list(np.where(gaps, None, (known.astype(np.int64) if whole else known).astype(object)))  # type: ignore[call-overload]


def _batches(columns: Sequence[Array]) -> Iterator[list[list[Any]]]:
    height = max(1, _BATCH_CELLS // len(columns))
    for start in range(0, len(columns[0]), height):
        yield [_cells(column[start : start + height]) for column in columns]


def _write_text(
    file: Any, headers: Sequence[str], columns: Sequence[Array], separator: str
) -> None:
    text = io.TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(map(_defused, headers))
    for batch in _batches(columns):
        safe = [
            map(_defused, cells) if column.dtype.kind in "OU" else cells
            for column, cells in zip(columns, batch, strict=True)
        ]
        writer.writerows(zip(*safe, strict=True))
    text.detach()


def _write_workbook(file: BinaryIO, headers: Sequence[str], columns: Sequence[Array]) -> None:
    if len(columns[0]) >= _EXCEL_ROWS or len(columns) > _EXCEL_COLUMNS:
        raise ValueError("the table is too large for an xlsx sheet; write a .csv file")
    cells = need("openpyxl.cell.cell", "io")
    workbook = need("openpyxl", "io").Workbook(write_only=True)
    sheet = workbook.create_sheet("covey")

    def literal(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        cell = cells.WriteOnlyCell(
            sheet, cells.ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", value)
        )
        cell.data_type = "s"
        return cell

    # What openpyxl leaves open after a failed write prints a traceback when it is collected.
    # So the archive is made in memory, and the sheet, which has a scratch file, is closed here.
    archive = io.BytesIO()
    try:
        sheet.append([literal(header) for header in headers])
        for batch in _batches(columns):
            for row in zip(*batch, strict=True):
                sheet.append([literal(value) for value in row])
        sheet.close()
    except BaseException:
        with suppress(Exception):
            sheet.close()
        raise
    workbook.save(archive)
    file.write(archive.getbuffer())


def write_table(
    file: BinaryIO, name: str, headers: Sequence[str], columns: Sequence[Array]
) -> None:
    """As xlsx, TSV or CSV, gzipped or not, by the ending of `name`."""
    stem, ending = os.path.splitext(name.lower())
    if ending in _OTHER_FORMATS:
        raise ValueError(f"cannot write a table as {ending}; use .csv, .tsv or .xlsx")
    if ending == ".xlsx":
        _write_workbook(file, headers, columns)
    elif ending == ".gz":
        with gzip.GzipFile("", "wb", 1, file) as packed:
            _write_text(packed, headers, columns, "\t" if stem.endswith(".tsv") else ",")
    else:
        _write_text(file, headers, columns, "\t" if ending == ".tsv" else ",")
