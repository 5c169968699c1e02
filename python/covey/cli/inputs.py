"""A command's table, and its rows written back with their labels."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from importlib.util import find_spec
from itertools import count
from typing import Any, BinaryIO

import numpy as np

import covey as cv
from covey._input.columns import factorized
from covey._result import brief
from covey._types import Array, Names
from covey.cli.report import Report
from covey.tables.delimited import Dialect
from covey.tables.read import as_sheet, read_columns, to_table
from covey.tables.sheet import Sheet
from covey.tables.write import write_table

_SHOWN_CLUSTERS = 25


def execution(options: Namespace) -> dict[str, Any]:
    """The threads, and a progress bar if someone is watching and the work takes a while."""
    bar: list[Any] = []

    def show(done: int, total: int) -> None:
        if not bar and done < total:
            from tqdm import tqdm

            bar.append(
                tqdm(
                    total=total,
                    leave=False,
                    delay=0.5,
                    miniters=0,
                    bar_format="{percentage:3.0f}%|{bar}| {elapsed}",
                )
            )
        if bar:
            bar[0].update(done - bar[0].n) if done < total else bar[0].close()

    return {
        "threads": options.threads,
        "progress": show if sys.stderr.isatty() and find_spec("tqdm") else False,
    }


def _bundled(name: str) -> Sheet:
    table = cv.datasets.load(name)
    columns, headers = (
        [np.array(table.names, object), *table.data.T],
        ["name", *(table.columns or ())],
    )
    if table.target is None:
        return Sheet(columns, headers)
    species = np.array([row.split()[0] for row in table.names or ()], object)
    return Sheet([*columns, species if name == "iris" else table.target], [*headers, "class"])


class Job:
    """`table` is as read, `features` is what to cluster, and `report` has begun with both."""

    def __init__(self, options: Namespace, wanted: Names = None, fitting: bool = True) -> None:
        source = options.input
        if source in cv.datasets.NAMES and not os.path.isfile(source):
            self.content: Sheet | Array = _bundled(source)
        else:
            dialect = Dialect(
                options.sep, options.decimal, options.header, options.skip, tuple(options.missing)
            )
            self.content = read_columns(source, dialect, options.sheet, options.encoding)
        if (
            not isinstance(self.content, Sheet)
            and getattr(options, "metric", None) != "precomputed"
        ):
            self.content = self.content.reshape(len(self.content), -1)
        named = isinstance(self.content, Sheet) and self.content.headers
        roles = [False if role == "none" else role for role in (options.names, options.target)]
        table = to_table(
            self.content,
            options.columns or (wanted if named else None),
            options.drop,
            roles[0],
            roles[1],
            fitting,
        )
        self.table = self.features = table
        self.scaler = None
        self.report = Report(notes=list(table.notes))
        width = table.shape[1] if table.data.ndim == 2 else 1
        self.columns = table.columns or tuple(str(j + 1) for j in range(width))
        self.report.facts = {"input": source, "rows": len(table), "columns": self.columns}
        where = "standard input" if source == "-" else source
        self.report.lines.append(
            f"{where}: {len(table):,} rows x {width} columns"
            + (f" {brief(table.columns)}" if table.columns else "")
        )
        if options.standardize:
            if getattr(options, "metric", None) in ("precomputed", "gower"):
                raise ValueError(f"--standardize does not go with --metric {options.metric}")
            self.scaler = cv.Scaler.fit(table, options.standardize, threads=options.threads)
            self.features = replace(
                table, data=self.scaler.transform(table, threads=options.threads)
            )
            self.report.add(standardized=options.standardize)

    def keep(self, model: Any) -> None:
        self.report.model = cv.Scaled(self.scaler, model) if self.scaler else model

    def label_rows(self, labels: Array, name: str = "cluster") -> None:
        """Make -o write every column of the input, and the labels beside them."""

        def write(file: BinaryIO, path: str) -> None:
            if path.lower().endswith(".npy"):
                return np.save(file, labels)
            sheet = as_sheet(self.content)
            headers = sheet.headers or [
                "class" if j == sheet.target else f"column {j + 1}"
                for j in range(len(sheet.columns))
            ]
            free = next(
                title for i in count(1) if (title := name + f" {i}" * (i > 1)) not in headers
            )
            write_table(file, path, [*headers, free], [*sheet.columns, labels])

        self.report.write = write
        self.report.facts["labels"] = labels

    def _typical(self, labels: Array, clusters: Array) -> list[list[Any]]:
        """Each cluster's mean of the numbers and commonest of the other values."""

        def typical(values: Array) -> Any:
            column = factorized(values)
            known = column.values[column.values >= 0]
            if not known.size:
                return None
            if all(type(level) in (int, float) for level in column.plain_levels):
                return float(np.array(column.plain_levels)[known].mean())
            return column.plain_levels[np.bincount(known).argmax()]

        parts = (
            self.table.data[labels == cluster].reshape(-1, len(self.columns))
            for cluster in clusters
        )
        return [
            [typical(values) for values in part.T]
            if part.dtype == object
            else np.ma.masked_invalid(part).mean(axis=0).tolist()
            for part in parts
        ]

    def describe(self, labels: Array, centers: Any = None, *, of_rows: bool = True) -> None:
        """Report the clusters, largest first if they are many, and how they match known classes."""
        report, sizes = self.report, np.bincount(labels)
        shown = (
            np.arange(len(sizes))
            if len(sizes) <= _SHOWN_CLUSTERS
            else np.argsort(-sizes, kind="stable")[:_SHOWN_CLUSTERS]
        )
        shown = shown[sizes[shown] > 0]
        report.facts |= {"k": len(sizes), "sizes": sizes} | (
            {} if centers is None else {"centers": centers}
        )
        headers, rows = ["cluster", "rows"], [[cluster, sizes[cluster]] for cluster in shown]
        classes = None if self.table.target is None else factorized(self.table.target)
        if classes is not None:
            headers.append("main class")
            for row in rows:
                counts = np.bincount(classes.values[labels == row[0]] + 1)
                row.append(
                    f"{['none', *classes.plain_levels][counts.argmax()]} "
                    f"({counts.max() / row[1]:.0%})"
                )
        if of_rows:
            headers += self.columns
            typical = self._typical(labels, shown) if centers is None else centers[shown].tolist()
            rows = [row + values for row, values in zip(rows, typical, strict=True)]
        report.add_table(headers, rows, int(np.count_nonzero(sizes)))
        if classes is not None:
            report.add(adjusted_rand=cv.adjusted_rand(labels, classes.values + 1))
        self.label_rows(labels)

    def add_silhouette(
        self, labels: Array, threads: int | None, metric: str = "euclidean", p: float | None = None
    ) -> None:
        """Only where its quadratic time goes unnoticed."""
        if len(labels) ** 2 * (len(self.columns) + 20) < 2e9 and 1 < labels.max() + 1 < len(labels):
            self.report.add(
                silhouette=cv.silhouette(self.features, labels, metric, p=p, threads=threads)
            )
