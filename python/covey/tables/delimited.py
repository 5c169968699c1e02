"""CSV and its relatives, read by pandas once the layout is known."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any

import numpy as np

from covey._extras import need
from covey._messages import Note, message, option
from covey._result import brief
from covey._types import Array
from covey.tables import cells, footer, layout
from covey.tables.sheet import Sheet, as_text

_SAMPLE_LINES, _SAMPLE_CELLS = 300, 20_000


@dataclass
class Dialect:
    """What the caller has settled. None is found from the file."""

    sep: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip: int | None = None
    missing: tuple[str, ...] = ()


class _Reader:
    def __init__(self, utf8: bytes, dialect: Dialect) -> None:
        self.utf8, self.dialect, self.notes = utf8, dialect, list[Note]()
        self.skip = dialect.skip or 0
        sample = list(islice(filter(str.strip, self._text()), _SAMPLE_LINES))
        self.sep = dialect.sep or (layout.find_separator(sample[:60]) if sample else ",")
        rows = list(islice(self._lines(), _SAMPLE_LINES))
        if not rows:
            raise ValueError("the file has no rows")
        if (dialect.sep, dialect.skip) == (None, None) and layout.may_be_one_column(rows, self.sep):
            raise ValueError(
                message(
                    "this may be one column with decimal commas, or a title above two columns; "
                    "say which with {sep} or {skip}",
                    sep=option("sep", ";"),
                    skip=option("skip", 1),
                )
            )
        title = layout.skip_title(rows) if dialect.skip is None else 0
        self.title = "\n".join(" ".join(filter(None, row.cells)) for row in rows[:title])
        if title:
            self._note(
                f"skipped {title} line{'s' * (title > 1)} above the table: "
                f"{' / '.join(self.title.splitlines())[:60]!r}"
            )
        above, rows = rows[:title], rows[title:]
        self.headers = self._take_headers(rows)
        if (
            above
            and (dialect.header, self.headers) == (None, None)
            and layout.filled(above[-1].cells) > 1
        ):
            raise ValueError(
                message(
                    "line {line} may be a header, but the rows have {width} cells; "
                    "if it is a title, say so with {skip}",
                    line=above[-1].first,
                    width=len(rows[0].cells),
                    skip=option("skip", above[-1].last),
                )
            )
        if not rows:
            raise ValueError("the file has a header and no rows")
        self.first_line = rows[0].first
        self.width = max(len(self.headers or ()), *(len(row.cells) for row in rows))
        self.sample = rows[: max(3, _SAMPLE_CELLS // self.width)]

    def _note(self, remark: str, *, is_doubt: bool = False) -> None:
        self.notes.append(Note(remark, is_doubt=is_doubt))

    def _text(self) -> Iterator[str]:
        lines = io.TextIOWrapper(io.BytesIO(self.utf8), "utf-8")
        return ("\n" if number < self.skip else line for number, line in enumerate(lines))

    def _lines(self) -> Iterator[layout.Line]:
        return layout.split(self._text(), self.sep)

    def _body(self) -> Iterator[layout.Line]:
        return (line for line in self._lines() if line.first >= self.first_line)

    def _take_headers(self, rows: list[layout.Line]) -> list[str] | None:
        if rows[0].cells[0].startswith("#") and len(rows) > 1:  # as numpy.savetxt writes it
            first = rows[0].cells
            first[:1] = (
                []
                if first[0] == "#" and len(first) > len(rows[1].cells)
                else [first[0].removeprefix("# ")]
            )
        if len(rows) > 1 and all(len(row.cells) == len(rows[0].cells) + 1 for row in rows[1:]):
            firsts = [row.cells[0] for row in rows[1:]]
            are_names = all(map(cells.is_word, firsts)) or firsts[:2] == ["1", "2"]
            if all(map(cells.is_word, rows[0].cells)) and are_names:  # as R writes it
                rows[0].cells.insert(0, "")
        if layout.has_header(rows) if self.dialect.header is None else self.dialect.header:
            return rows.pop(0).cells
        self._note("no header: the first line is a row")
        return None

    def _check_widths(self, rows: int | None = None) -> None:
        first = self.headers or self.sample[0].cells
        for line in islice(self._body(), rows):
            count = layout.filled(line.cells)
            if len(line.cells) < layout.filled(first) or count > len(first):
                raise ValueError(
                    f"the rows are ragged: line {line.first} has {count} cell{'s' * (count > 1)} "
                    f"where {layout.filled(first)} are expected: {self.sep.join(line.cells)[:60]!r}"
                )

    def _frame(self, wordy: set[int]) -> Any:
        pandas = need("pandas", "io")
        spellings = {form(word) for word in cells.MISSING for form in (str, str.upper)} | {"NaN"}
        # Before 3.1, pandas' default parser can be off in the last digit.
        older = tuple(map(int, pandas.__version__.split(".")[:2])) < (3, 1)
        source = io.BytesIO(self.utf8)
        for _ in range(self.first_line - 1):
            source.readline()
        try:
            return pandas.read_csv(
                source,
                sep=r"\s+" if self.sep == layout.WHITESPACE else self.sep,
                header=None,
                names=range(self.width),
                index_col=False,
                dtype=dict.fromkeys(wordy, object),
                decimal="," if self.decimal == "," and self.sep != "," else ".",
                skipinitialspace=True,
                keep_default_na=False,
                na_values={
                    j: [""] if j in wordy else [*spellings, *self.dialect.missing]
                    for j in range(self.width)
                },
                **({"float_precision": "round_trip"} if older else {}),
            )
        except pandas.errors.ParserError as error:
            self._check_widths()
            raise ValueError(f"the file is malformed: {str(error).strip()}") from None

    def _parsed(self) -> Any:
        """A frame whose columns are plain numbers, or else the cells' own text."""
        sampled = [
            [row.cells[j] for row in self.sample if j < len(row.cells)] for j in range(self.width)
        ]
        numeric = [
            column
            for column in sampled
            if not any(map(cells.is_word, column[: -footer.MOST_ROWS] or column[:1]))
        ]
        self.decimal = self.dialect.decimal or cells.decimal_mark(
            (cell for column in numeric for cell in column), self.sep
        )
        if self.decimal == ",":
            self._note("read commas as decimal marks")
        wordy = {
            j
            for j, column in enumerate(sampled)
            if self.decimal == self.sep
            or any(cells.is_code(cell) or cells.is_word(cell) for cell in column)
        }
        frame = self._frame(wordy)
        doubtful = {j for j in frame if frame[j].dtype.kind not in "if"}
        whole = {
            j
            for j in frame
            if not any(cells.is_number(c) and not c.lstrip("-").isdecimal() for c in sampled[j])
        }
        if whole - wordy and re.search(rb"[\n%s]0\d" % re.escape(self.sep.encode()), self.utf8):
            doubtful |= whole  # a code such as 007 stands somewhere below the sample
        frame = self._frame(wordy | doubtful) if doubtful - wordy else frame
        named = [bool(name) for name in self.headers or ()] + [False] * self.width
        return frame[[j for j in frame if named[j] or any(sampled[j]) or frame[j].notna().any()]]

    def _columns(self, frame: Any, sheet: Sheet) -> list[Array]:
        columns = []
        for position, (_, series) in enumerate(frame.items()):
            if series.dtype.kind in "if":
                columns.append(series.to_numpy())
                continue
            codes, texts = series.factorize()
            values, note = cells.typed(
                [str(text).strip() for text in texts],
                self.decimal,
                self.sep,
                self.dialect.missing,
                sheet.label(position),
            )
            if note:
                sheet.notes.append(note)
            gaps = codes.min() < 0 or None in values
            numeric = all(type(value) in (int, float) or value is None for value in values)
            columns.append(
                np.array(
                    [*values, *[None] * int(gaps)], (float if gaps else None) if numeric else object
                )[codes]
            )
        return columns

    def _without_footer(self, frame: Any, headers: list[str] | None) -> Any:
        tail = frame.iloc[max(2, len(frame) - footer.MOST_ROWS) :]
        rows = [[as_text(cell).strip() for cell in row] for row in tail.to_numpy(object)]
        rows = rows[len(rows) - footer.length(rows, remarks=frame.shape[1] > 2) :]
        if summaries := [row for row in rows if not footer.is_remark(row)]:
            above = self._columns(frame.iloc[: -len(rows)], Sheet([], headers))
            if not all(footer.summarizes(row, above, self.decimal or ".") for row in summaries):
                labelled = [row[0] for row in summaries if footer.has_summary_label(row)]
                for label in labelled:
                    self._note(
                        f"the row {label!r} is kept, since its numbers do not sum up the others",
                        is_doubt=True,
                    )
                rows = list(takewhile(footer.is_remark, reversed(rows)))
            elif len(summaries) == 1 and footer.may_be_a_name(summaries[0]):
                self._note(
                    f"the last row, {summaries[0][0]!r}, is left out as a summary of the "
                    "others; if it is data, move it up",
                    is_doubt=True,
                )
        if rows:
            self._note(
                f"skipped below the table: {brief([row[0][:30] or 'totals' for row in rows])}"
            )
        return frame.iloc[: len(frame) - len(rows)]

    def read(self) -> Sheet:
        frame = self._parsed()
        blank = frame.isna()
        if (empty := blank.all(axis=1)).any():
            self._note(f"skipped {empty.sum()} empty row{'s' * int(empty.sum() > 1)}")
            frame = frame[~empty]
        if frame.empty:
            raise ValueError("the file has no rows")
        headers = self.headers and [[*self.headers, *[""] * self.width][j] for j in frame]
        last, frame = frame.columns[-1], self._without_footer(frame, headers)
        if blank[last].iloc[: frame.index[-1] + 1].any() or last >= len(
            self.headers or self.sample[0].cells
        ):
            self._check_widths(len(frame))
        sheet = Sheet([], headers, self.notes, self.title)
        sheet.columns = self._columns(frame, sheet)
        return sheet


def read_delimited(utf8: bytes, dialect: Dialect) -> Sheet:
    try:
        return _Reader(
            utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in utf8 else utf8, dialect
        ).read()
    except csv.Error as error:
        raise ValueError(f"the file is not a table of text: {error}") from None
