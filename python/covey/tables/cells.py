"""What the text in a cell means."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from covey._messages import Note, message, option

MISSING = frozenset(
    [
        *"? - -- . na n/a n.a. nan -nan null #n/a #na <na> missing".split(),
        "",
        "\N{EM DASH}",
        "\N{EN DASH}",
    ]
)
# "none" is an ordinary category, and so is missing only among numbers.
MISSING_NUMBER = MISSING | {"none", "nil", "#value!", "#div/0!", "#num!", "#ref!"}

_UNIT = re.compile(r"[$€£¥%]")
_SPACERS = "'\N{RIGHT SINGLE QUOTATION MARK} \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
_THREE_DIGITS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_CODE = re.compile(r"0\d+|\+\d{7,}|\d{16,}")
_DATE = re.compile(r"\d\d?[./-]\d\d?[./-]\d\d(\d\d)?( .*)?")


def _pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping}{_SPACERS}]\d{{3}})+)"
    return re.compile(
        rf"[+-]?(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[+-]?\d+)?|inf(?:inity)?)",
        re.IGNORECASE | re.ASCII,
    )


_NUMBERS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = {
    ".": str.maketrans("", "", "," + _SPACERS),
    ",": str.maketrans(",", ".", "." + _SPACERS),
}


def bare(cell: str) -> str:
    """Without its currency or percent sign, and with an ASCII minus."""
    text = (
        _UNIT.sub("", unicodedata.normalize("NFKC", cell), count=1)
        .strip()
        .replace("\N{MINUS SIGN}", "-")
    )
    return "-" + text[1:-1].strip() if text[:1] + text[-1:] == "()" else text


def unit(cell: str) -> str:
    return "".join(_UNIT.findall(cell))


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING_NUMBER


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(bare(cell)) for pattern in _NUMBERS.values())


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)


def is_code(cell: str) -> bool:
    """Like 007, a phone number or a long serial number: digits that a number would not keep."""
    return _CODE.fullmatch(cell.strip()) is not None


def to_number(cell: str, decimal: str) -> float | None:
    text = bare(cell)
    return float(text.translate(_PLAIN[decimal])) if _NUMBERS[decimal].fullmatch(text) else None


def decimal_mark(cells: Iterable[str], separator: str) -> str | None:
    """The mark that the numbers among the cells use, or None if none of them has one."""
    votes, doubtful = {".": 0, ",": 0}, ""
    for text in map(bare, cells):
        fits = [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(text)]
        if len(fits) == 1:
            votes[fits[0]] += 1
        elif _THREE_DIGITS.fullmatch(text) and ("," in text or separator == ";"):
            doubtful = doubtful or text
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if doubtful:
        raise ValueError(
            message(
                "{cell} is ambiguous: the mark may be a decimal point or separate thousands; "
                "give the decimal mark with {comma} or {point}",
                cell=repr(doubtful),
                comma=option("decimal", ","),
                point=option("decimal", "."),
            )
        )
    return None


def typed(
    texts: list[str], decimal: str | None, separator: str, missing: Iterable[str], label: str
) -> tuple[list[Any], Note | None]:
    """The values of a column's distinct cells, and any note on the column of this label."""
    given = {word.casefold() for word in missing}
    present = [text for text in texts if not is_missing(text) and text.casefold() not in given]
    if present and {text.casefold() for text in present} <= {"true", "false"}:
        return [{"true": True, "false": False}.get(text.casefold()) for text in texts], None
    note = None
    probe = present[:200]
    if 2 * sum(map(is_number, probe)) < len(probe) + bool(probe) or any(map(is_code, present)):
        if probe and all(map(_DATE.fullmatch, probe)):
            remark = f"column {label} is text; only dates written as 2026-12-31 count as times"
            note = Note(remark, is_doubt=True)
        return [None if text.casefold() in MISSING | given else text for text in texts], note

    mark = decimal or decimal_mark(present, separator) or "."
    values: dict[str, Any] = {
        text: int(text) if text.isdecimal() else to_number(text, mark) for text in present
    }
    units = {unit(text) for text in present}
    odd = [text for text, value in values.items() if value is None]
    if len(units - {""}) > 1 or units == {"%", ""}:
        odd = [text for text in present if unit(text)]
    values |= {text: text for text in odd}
    if odd:
        remark = message(
            "column {label} is mostly numbers but has {cell}, so it is text; "
            "{missing} names other spellings of no value",
            label=label,
            cell=repr(odd[0]),
            missing=option("missing"),
        )
        note = Note(remark, is_doubt=True)
    elif any(units):
        note = Note(f"read column {label} without its {max(units)} sign")
    return [values.get(text) for text in texts], note
