"""kmeans, isodata, choose-k, som, condorcet and predict."""

from argparse import Namespace

import numpy as np

import covey as cv
from covey._input.columns import factorized
from covey._result import brief
from covey.cli.inputs import Job, execution
from covey.cli.report import Report

_SHOWN_KS = 15  # around the best


def _report_partition(job: Job, partition: cv.Partition, options: Namespace) -> Report:
    job.keep(partition)
    job.describe(
        partition.labels, job.scaler.inverse(partition.centers) if job.scaler else partition.centers
    )
    job.report.add(sse=partition.sse, iterations=partition.n_iter, converged=partition.converged)
    job.add_silhouette(partition.labels, options.threads)
    job.report.draw = lambda: partition.plot(job.features)
    if getattr(options, "plot_kind", None) == "silhouette":
        job.report.draw = lambda: cv.plot.silhouette(job.features, partition.labels, "euclidean")
    return job.report


def kmeans(options: Namespace) -> Report:
    job = Job(options)
    chosen = {
        name: getattr(options, name) for name in ("method", "init", "n_init", "max_iter", "seed")
    }
    return _report_partition(
        job, cv.kmeans(job.features, options.k, **chosen, **execution(options)), options
    )


def isodata(options: Namespace) -> Report:
    job = Job(options)
    chosen = {
        name: getattr(options, name) for name in ("min_size", "max_std", "min_distance", "seed")
    }
    result = cv.isodata(job.features, options.k, **chosen, **execution(options))
    job.report.add(
        min_size=result.min_size, max_std=result.max_std, min_distance=result.min_distance
    )
    steps = job.report.facts["history"] = [vars(step) for step in result.history]
    job.report.add_table(
        ["iteration", *steps[0]], [[i + 1, *step.values()] for i, step in enumerate(steps)]
    )
    return _report_partition(job, result, options)


def choose_k(options: Namespace) -> Report:
    job = Job(options)
    choice = cv.choose_k(
        job.features,
        None if options.max_k is None else range(1, options.max_k + 1),
        criterion=options.criterion,
        seed=options.seed,
        **execution(options),
    )
    rows = list(zip(choice.ks, choice.sse, choice.scores, strict=True))
    first = max(
        0, min(len(rows) - _SHOWN_KS, choice.ks.tolist().index(choice.best) - _SHOWN_KS // 2)
    )
    job.report.add_table(
        ["k", "sse", choice.score_name], rows[first : first + _SHOWN_KS], len(rows)
    )
    job.report.facts |= {"ks": choice.ks, "errors": choice.sse, "scores": choice.scores}
    job.report.add(
        best=choice.best, knee=choice.knee, criterion=choice.criterion, clustered=choice.clustered
    )
    job.report.facts |= {"groups": choice.groups, "remarks": choice.remarks}
    job.report.lines += choice.remarks
    report = _report_partition(job, choice.partition, options)
    report.draw = choice.plot
    return report


def som(options: Namespace) -> Report:
    job = Job(options)
    X, y, report = job.features, job.table.target, job.report
    shape = options.shape[0] if options.shape and len(options.shape) == 1 else options.shape
    chosen = {
        name: getattr(options, name)
        for name in ("lattice", "kernel", "mode", "epochs", "toroidal", "seed")
    }
    if options.plot_kind == "labels" and y is None:
        raise ValueError("the labels plot needs known classes: name their column with --target")
    result = cv.som(X, shape, **chosen, **execution(options))
    units = result.predict(X)
    report.add(
        shape="x".join(map(str, result.shape)),
        lattice=result.lattice,
        epochs=result.epochs,
        units_hit=len(np.unique(units)),
    )
    report.add(
        quantization_error=result.quantization_error(X),
        topographic_error=result.topographic_error(X),
    )
    if y is not None:
        known = factorized(y).values >= 0
        result = result.label_units(X.data[known], y[known])
        right = result.unit_labels.ravel()[units[known]] == y[known]
        report.add(share_in_a_unit_of_their_class=float(np.mean(right)))
        y = y if known.all() else None  # the units carry the classes already
    job.keep(result)
    job.label_rows(units, "unit")
    report.draw = lambda: result.plot(options.plot_kind, X, y)
    return report


def condorcet(options: Namespace) -> Report:
    job = Job(options)
    result = cv.condorcet(
        job.table,
        max_passes=options.max_passes,
        max_clusters=options.max_clusters,
        tol=options.tol,
        n_bins=options.n_bins or None,
        **execution(options),
    )
    if cut := [job.columns[j] for j, edges in enumerate(result.edges) if edges is not None]:
        job.report.notes.append(f"cut the measurements {brief(cut)} into ranges")
    job.keep(result)
    job.describe(result.labels, result.modes)
    job.report.add(
        clusters=len(result.sizes),
        score=result.score,
        passes=result.n_passes,
        converged=result.converged,
    )
    job.report.draw = lambda: cv.plot.silhouette(
        np.where(result.records < 0, -1, result.records), result.labels, "hamming"
    )
    return job.report


def predict(options: Namespace) -> Report:
    model = cv.load(options.model)
    inner = model.model if isinstance(model, cv.Scaled) else model
    if not hasattr(inner, "predict"):
        raise ValueError(
            f"{options.model} holds a {type(inner).__name__}, which cannot assign new rows; "
            "save a model from kmeans, isodata, choose-k, som, condorcet or mona"
        )
    job = Job(
        options,
        (model.partition if isinstance(model, cv.KChoice) else model).columns,
        fitting=False,
    )
    categorical = isinstance(model, cv.Mona | cv.CondorcetPartition)
    labels = (
        model.predict(job.table)
        if categorical
        else model.predict(job.table, threads=options.threads)
    )
    job.report.lines.append(f"model: {repr(inner).splitlines()[0]}")
    job.describe(labels, of_rows=False)
    job.label_rows(labels, "unit" if isinstance(inner, cv.SOM) else "cluster")
    return job.report
