"""Every column of a file, and the choice of features, row names and class among them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from covey._messages import Note, message, option
from covey._result import brief
from covey._types import Array
from covey.tables.table import Table

ColumnKey = str | int

_IDENTIFIER = re.compile(r"(?i:id|name|#|unnamed: 0|.*[ _.-](id|no\.?|nr\.?))|.*[a-z](ID|Id|No|Nr)")
_MAY_IDENTIFY = re.compile(r"(?i)index|row|key|no\.?|nr\.?")  # or be a gas, a vote or a pitch
_CLASS = re.compile(r"(?i)(class|label|target|species|cluster)(es|s)?([ _]\d+|[ _]?id)?")
_FEW_ROWS = 20  # in a shorter table, a column may count 1, 2, 3 by chance


def is_text(values: Array) -> bool:
    return values.dtype.kind in "OU" and all(isinstance(value, str) for value in values)


def as_text(value: object) -> str:
    if value is None or value != value:
        return ""
    return str(
        int(value)
        if isinstance(value, float) and value.is_integer() and abs(value) < 1e16
        else value
    )


def _all_differ(values: Array) -> bool:
    return len(set(values[:1000].tolist())) == len(values[:1000]) and len(
        set(values.tolist())
    ) == len(values)


def _counts_rows(values: Array) -> bool:
    return (
        values.dtype.kind in "if"
        and len(values) >= _FEW_ROWS
        and values[0] in (0, 1)
        and bool((np.diff(values) == 1).all())
    )


def _can_identify(values: Array, is_first: bool) -> bool:
    if values.dtype.kind not in "if":
        return is_first or _all_differ(values)
    known = values[np.isfinite(values)]
    return bool((known == np.round(known)).all() and (is_first or (np.diff(known) == 1).all()))


def _looks_like_classes(values: Array) -> bool:
    return values.dtype.kind == "i" and 1 < np.ptp(values) + 1 <= min(20, len(values) / 5)


@dataclass
class Sheet:
    """`headers` is None if the file has none. A missing cell is NaN or None."""

    columns: list[Array]
    headers: list[str] | None = None
    notes: list[Note] = field(default_factory=list)
    description: str = ""
    names: int | None = None  # the columns that the format itself gives a role
    target: int | None = None

    def label(self, j: int) -> str:
        return repr(self.headers[j]) if self.headers and self.headers[j] else str(j + 1)

    def find(self, column: ColumnKey) -> int:
        """A column by its name, in any letter case, or by its position from 1."""
        for fold in (str, str.casefold):
            found = [
                j
                for j, name in enumerate(self.headers or ())
                if fold(name) == fold(str(column).strip())
            ]
            if isinstance(column, str) and len(found) > 1:
                raise ValueError(f"several columns are named {column!r}; give a position from 1")
            if isinstance(column, str) and found:
                return found[0]
        if str(column).isdecimal() and 1 <= int(column) <= len(self.columns):
            return int(column) - 1
        named = f"{brief(self.headers)}, or " if self.headers else ""
        raise ValueError(
            f"there is no column {column!r}; the columns are {named}1 to {len(self.columns)}"
        )

    def _is_identifier(self, j: int) -> bool:
        header, values = self.headers[j] if self.headers else None, self.columns[j]
        if header and _IDENTIFIER.fullmatch(header):
            return True
        if header and _MAY_IDENTIFY.fullmatch(header):
            return _can_identify(values, is_first=j == 0)
        return j == 0 and (
            header == "" or _counts_rows(values) or (is_text(values) and _all_differ(values))
        )

    def _is_class(self, j: int) -> bool:
        return bool(self.headers and _CLASS.fullmatch(self.headers[j]))

    def _is_square(self) -> bool:
        """Whether the columns are named after the rows, as in a table of distances."""
        if not self.headers or len(self.headers) != len(self.columns[0]) + 1:
            return False
        return sorted(self.headers[1:]) == sorted(map(as_text, self.columns[0]))

    def table(
        self,
        columns: Sequence[ColumnKey] | None = None,
        drop: Sequence[ColumnKey] = (),
        names: ColumnKey | bool | None = None,
        target: ColumnKey | bool | None = None,
        numbered: bool = False,
    ) -> Table:
        """With `numbered`, columns that have no header are named by their place in the file."""
        notes = list(self.notes)
        chosen = None if columns is None else [self.find(column) for column in columns]
        dropped = {self.find(column) for column in drop}
        names_at, target_at = (
            None if role is None or isinstance(role, bool) else self.find(role)
            for role in (names, target)
        )
        free = [
            j
            for j in range(len(self.columns))
            if j not in {*(chosen or ()), *dropped, names_at, target_at}
        ]

        square = self._is_square()
        classes = (
            []
            if target is False or square
            else [j for j in free if j == self.target or self._is_class(j)]
        )
        identifiers = (
            []
            if names is False
            else [
                j
                for j in free
                if j not in classes
                and (j == 0 if square else j == self.names or self._is_identifier(j))
            ]
        )
        if chosen is None and len(classes) + len(identifiers) == len(free):
            classes, identifiers = [], []  # something must be left to cluster
        target_at = classes.pop(0) if target_at is None and classes else target_at
        names_at = identifiers.pop(0) if names_at is None and identifiers else names_at
        for at, role in ((names_at, "names the rows"), (target_at, "is the known class")):
            if at is not None:
                notes.append(Note(f"column {self.label(at)} {role} and is not a feature"))
        if chosen is None:
            notes += [
                Note(f"left out column {self.label(j)}: an identifier or a class")
                for j in sorted(classes + identifiers)
            ]
            chosen = [j for j in free if j not in {*classes, *identifiers, names_at, target_at}]
            notes += self._doubts(chosen)
        if not chosen:
            raise ValueError("no column is left to cluster")

        features = [self.columns[j] for j in chosen]
        numeric = all(values.dtype.kind in "if" for values in features)
        data = np.empty((len(features[0]), len(features)), np.float64 if numeric else object)
        for j, values in enumerate(features):
            data[:, j] = values
        headers = self.headers or [""] * len(self.columns) * numbered
        row_names = None if names_at is None else self.columns[names_at]
        return Table(
            data,
            None if target_at is None else self.columns[target_at],
            tuple(headers[j] or f"column {j + 1}" for j in chosen) if headers else None,
            None
            if row_names is None
            else tuple(map(str if row_names.dtype.kind == "i" else as_text, row_names.tolist())),
            self.description,
            tuple(notes),
        )

    def _doubts(self, features: list[int]) -> list[Note]:
        remarks = [
            message(
                "column {label} counts the rows but is a feature; {drop} leaves it out",
                label=self.label(j),
                drop=option("drop"),
            )
            for j in features
            if _counts_rows(self.columns[j])
        ]
        whole = [j for j in features if self.columns[j].dtype.kind != "f"]
        if (
            len(features) > 2
            and whole in ([features[0]], [features[-1]])
            and _looks_like_classes(self.columns[whole[0]])
        ):
            remarks.append(
                message(
                    "column {label} looks like a class but is a feature; {target} sets it aside",
                    label=self.label(whole[0]),
                    target=option("target"),
                )
            )
        return [Note(remark, is_doubt=True) for remark in remarks]
