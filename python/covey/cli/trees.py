"""linkage, diana, mona and distances."""

from argparse import Namespace
from typing import Any, BinaryIO

import numpy as np

import covey as cv
from covey._input.dataset import dataset
from covey._input.metrics import condensed
from covey.cli.inputs import Job, execution
from covey.cli.report import Report, cell
from covey.tables.write import write_table

_SMALL_MATRIX = 25


def _report_tree(job: Job, tree: cv.Dendrogram, options: Namespace) -> Any:
    """Returns the labels, if a cut was asked for."""
    report = job.report
    report.draw, report.newick = lambda: tree.plot(options.k, height=options.height), tree.to_newick
    report.facts["heights"] = tree.heights
    if options.k is None and options.height is None:
        return None
    labels = tree.cut(options.k, height=options.height)
    job.describe(labels, of_rows=getattr(options, "metric", None) != "precomputed")
    return labels


def _grown(options: Namespace, grow: Any) -> Report:
    if (
        options.k is None
        and options.height is None
        and (options.output or options.plot_kind == "silhouette")
    ):
        raise ValueError(
            "labels need a cut: give -k or --height; --newick and --save write the whole tree"
        )
    job = Job(options)
    tree = grow(job.features)
    metric = options.metric or "euclidean"
    job.keep(tree)
    job.report.add(method=tree.method, metric=metric, coefficient=tree.coefficient)
    job.report.lines.append("last merges at: " + ", ".join(map(cell, tree.heights[-6:])))
    labels = _report_tree(job, tree, options)
    if labels is not None:
        job.add_silhouette(labels, options.threads, metric, options.p)
    if options.plot_kind == "heatmap":
        k = None if labels is None else int(labels.max()) + 1
        given = tree if metric == "precomputed" else None
        method = "average" if tree.method == "diana" else tree.method
        job.report.draw = lambda: cv.plot.heatmap(
            job.features,
            k,
            method=method,
            metric=metric,
            p=options.p,
            row_tree=tree,
            column_tree=given,
        )
    elif options.plot_kind == "silhouette":
        job.report.draw = lambda: cv.plot.silhouette(job.features, labels, metric, p=options.p)
    return job.report


def linkage(options: Namespace) -> Report:
    method = options.method or ("ward" if options.metric in (None, "euclidean") else "average")
    return _grown(
        options, lambda X: cv.linkage(X, method, options.metric, p=options.p, **execution(options))
    )


def diana(options: Namespace) -> Report:
    return _grown(options, lambda X: cv.diana(X, options.metric, p=options.p, **execution(options)))


def mona(options: Namespace) -> Report:
    job = Job(options)
    result = cv.mona(job.table, **execution(options))
    job.keep(result)
    job.report.lines += ["", *str(result).splitlines()[1:], ""]
    job.report.facts["splits"] = [split._asdict() for split in result.splits]
    job.report.add(final_groups=len(result.nodes) + 1)
    if _report_tree(job, result.tree, options) is None:
        job.label_rows(result.labels)
    job.report.draw = lambda: result.plot(options.k, height=options.height)
    return job.report


def distances(options: Namespace) -> Report:
    job = Job(options)
    metric, report = options.metric or "euclidean", job.report
    D = (
        condensed(dataset(job.table))
        if metric == "precomputed"
        else cv.pdist(job.features, metric, p=options.p, **execution(options))
    )
    report.add(metric=metric, pairs=len(D))
    if len(D):
        report.add(least=D.min(), mean=D.mean(), greatest=D.max())

    def names(count: int) -> list[str]:
        return list(job.table.names or map(str, range(count)))

    def write(file: BinaryIO, path: str) -> None:
        if path.lower().endswith(".npy"):
            return np.save(file, D)
        square = cv.squareform(D)
        write_table(
            file, path, ["", *names(len(square))], [np.array(names(len(square)), object), *square]
        )

    report.write = write
    if not options.output and options.json:
        report.facts["distances"] = D
    elif not options.output and len(D) < _SMALL_MATRIX**2 / 2:
        square = cv.squareform(D)
        report.add_table(
            ["", *names(len(square))],
            [[name, *row] for name, row in zip(names(len(square)), square, strict=True)],
        )
    elif not options.output:
        report.lines.append("-o FILE writes them all; -o - prints them")
    return report
