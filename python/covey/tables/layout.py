"""Where the table is in a text file: its separator, title, header and first row."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from covey._messages import Message, message
from covey.tables.cells import is_missing, is_number, is_word

WHITESPACE = " "
_YEAR = re.compile(r"(19|20)\d\d")
_SEPARATORS = ("\t", ";", ",", "|")


class Line(NamedTuple):
    first: int  # line numbers from 1; a quoted cell can span several
    last: int
    cells: list[str]


def split(lines: Iterable[str], separator: str) -> Iterator[Line]:
    """The lines that hold anything, in cells."""
    if separator == WHITESPACE:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader, before = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield Line(before + 1, reader.line_num, [cell.strip() for cell in cells])
        before = reader.line_num


def filled(cells: list[str]) -> int:
    """The number of cells up to the last that is not empty."""
    return max((j + 1 for j, cell in enumerate(cells) if cell), default=0)


def _usual_width(rows: list[Line]) -> tuple[int, float]:
    """The commonest number of cells, later rows counting more, and its share of the later rows."""
    later = rows[len(rows) // 3 :]
    width, count = max(
        Counter(len(row.cells) for row in later).items(), key=lambda item: item[::-1]
    )
    return width, count / len(later)


def find_separator(sample: list[str]) -> str:
    def merit(separator: str) -> tuple[bool, float]:
        rows = list(split(sample, separator))
        if not rows:
            return False, 0
        width, share = _usual_width(rows)
        cells = [cell for row in rows[-20:] for cell in row.cells[:50]]
        if separator == WHITESPACE and any(
            is_word(cell) and set(cell) & set(",;|") for cell in cells
        ):
            return False, 0
        return width > 1 and share >= 0.5, sum(not is_word(cell) for cell in cells) / len(
            cells
        ) if width > 1 else 0

    merits = {separator: merit(separator) for separator in (*_SEPARATORS, WHITESPACE)}
    best = max(merits, key=merits.__getitem__)
    # Blanks inside cells must not outvote a real separator, unless it is a decimal comma.
    best = next(
        (
            s
            for s in "\t;|"
            if merits[s][0]
            and best in (WHITESPACE, ",")
            and merits[s][1] >= merits[","][1] * merits[","][0]
        ),
        best,
    )
    return best if merits[best][0] else ","


def may_be_one_column(rows: list[Line], separator: str) -> bool:
    """Whether a lone name stands above rows that each read as one number with a decimal comma."""
    pairs = (len(row.cells) == 2 and is_number(",".join(row.cells)) for row in rows[1:])
    return separator == "," and len(rows) > 1 and len(rows[0].cells) == 1 and all(pairs)


def _is_title(row: Line, width: int, rest: list[Line]) -> bool:
    """A remark above the table, which is neither its header nor one of its rows."""
    cells = [cell for cell in row.cells if cell]
    if (
        not is_word(cells[0])
        or not rest
        or (width == 1 == len(cells) and not is_word(rest[0].cells[0]))
    ):
        return False
    fills_the_table = (
        len(cells) >= max(2, width - 1)
        and filled(row.cells) in (len(row.cells), max(filled(other.cells) for other in rest))
        and len(row.cells) in (width - 1, width)
    )
    if not fills_the_table and any(_names_columns(rest[i:]) for i in range(min(8, len(rest) - 1))):
        return True
    if len(cells) == 1 and len(row.cells) >= width > 1:  # padded by a spreadsheet
        return bool(row.cells[0]) and filled(rest[0].cells) > 1 and not _numeric_columns(rest)
    # A header may lack its first name, as R writes it, or start with a # of its own.
    return filled(row.cells) > width + (cells[0] == "#") or len(row.cells) < max(
        min(2, width), width - 1
    )


def _numeric_columns(body: list[Line]) -> list[int]:
    width = max(len(row.cells) for row in body)
    tallies = (
        sum(
            1 if is_number(row.cells[j]) else -is_word(row.cells[j])
            for row in body[:30]
            if j < len(row.cells)
        )
        for j in range(width)
    )
    return [j for j, tally in enumerate(tallies) if tally > 0]


def _names_columns(rows: list[Line]) -> bool:
    """Whether the first row is surely a header: all words, above columns of numbers."""
    first = rows[0].cells
    if len(first) < len(rows[-1].cells) - 1 or any(map(is_number, first)):
        return False
    above = [first[j] for j in _numeric_columns(rows[1:]) if j < len(first)]
    return len(above) > 0 and 2 * sum(map(is_word, above)) > len(above)


def skip_title(rows: list[Line]) -> int:
    """How many of the rows stand above the table."""
    width, _ = _usual_width(rows)
    count = 0
    while count < 30 and _is_title(rows[count], width, rows[count + 1 :]):
        count += 1
    return count


def _steps_evenly(cells: list[str]) -> bool:
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
        return False
    steps = {int(b) - int(a) for a, b in pairwise(cells)}
    return len(steps) == 1 and min(steps) > 0


def has_header(rows: list[Line]) -> bool:
    first, body = rows[0].cells, rows[1:]
    if not body:
        return all(is_word(cell) for cell in first if cell)
    numeric = [j for j in _numeric_columns(body) if j < len(first)]
    if not numeric:
        # A header's names do not turn up again as values.
        return not any(
            j < len(row.cells) and row.cells[j] == cell and not is_missing(cell)
            for row in body
            for j, cell in enumerate(first)
        )
    above = [first[j] for j in numeric if first[j]]
    words = sum(map(is_word, above))
    if words and (words == len(above) or first[0] == "" or (is_word(first[0]) and 0 in numeric)):
        return True
    if (
        first[0] == ""
        and all(row.cells[0] for row in body)
        and (0 not in numeric or _steps_evenly(above))
    ):
        return True  # the corner above the row names
    later = [[row.cells[j] for j in numeric if j < len(row.cells)] for row in body[:5]]
    if _steps_evenly(above):
        fractions = all(any(not cell.lstrip("-").isdecimal() for cell in cells) for cells in later)
        if fractions and above[:3] == ["0", "1", "2"]:
            return True  # pandas' default names
        years = all(map(_YEAR.fullmatch, above)) and not any(
            all(map(_YEAR.fullmatch, cells)) for cells in later
        )
        words = years or (fractions and len(above) > 2)
    if words:
        raise ValueError(
            message(
                "line {line} may be a header or a row of data: {cells}; say which with {either}",
                line=rows[0].first,
                cells=", ".join(first[:6]),
                either=Message("header=True or header=False", "--header or --no-header"),
            )
        )
    return False
