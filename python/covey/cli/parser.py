"""The commands and their options."""

import argparse
from collections.abc import Callable
from typing import Any, NoReturn

import covey as cv
from covey import _core
from covey.cli import images, partitions, trees
from covey.maps.lattice import LATTICES


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see --help)\n")


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def size(text: str) -> tuple[int, ...]:
    return tuple(int(side) for side in text.lower().replace(",", "x").split("x", 1))


def _command(
    commands: Any, name: str, run: Callable[..., Any], summary: str, *examples: str
) -> Any:
    parser = commands.add_parser(
        name,
        help=summary,
        description=summary,
        usage="%(prog)s [options] ..."
        if name in ("train", "encode", "decode", "predict")
        else "%(prog)s INPUT [options]",
        epilog="examples:\n" + "\n".join(f"  covey {example}" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(run=run, plot=None, save=None, newick=None, output=None)
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    parser.add_argument("--threads", type=int, metavar="N", help="default: all CPUs")
    return parser


def _table(parser: Any, *, scaled: bool = True, plot: bool = True, save: bool = True) -> None:
    parser.add_argument(
        "input",
        metavar="INPUT",
        help=f"a file, - for standard input, or one of {', '.join(cv.datasets.NAMES)}",
    )
    add = parser.add_argument_group(
        "reading (columns go by name, or by position from 1)"
    ).add_argument
    add("--columns", type=listed, action="extend", metavar="A,B", help="the features")
    add(
        "--drop",
        type=listed,
        action="extend",
        default=[],
        metavar="A,B",
        help="columns to leave out",
    )
    add("--names", metavar="COLUMN", help="the row names; 'none' if there are none")
    add(
        "--target", metavar="COLUMN", help="known classes to compare with; 'none' if there are none"
    )
    add(
        "--sep",
        metavar="CHAR",
        type=lambda text: "\t" if text in ("tab", r"\t") else text,
        help="the separator",
    )
    add("--decimal", metavar="CHAR", help="the decimal mark")
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns",
    )
    add("--skip", type=int, metavar="N", help="lines above the table")
    add(
        "--missing",
        type=listed,
        action="extend",
        default=[],
        metavar="A,B",
        help="further spellings of a missing value",
    )
    add("--sheet", help="of a workbook")
    add("--encoding", help="such as cp1251")
    parser.set_defaults(standardize=None)
    if scaled:
        add(
            "--standardize",
            nargs="?",
            const="zscore",
            choices=_core.SCALINGS,
            help="put the columns on one scale",
        )
    add = parser.add_argument_group("writing").add_argument
    add("-o", "--output", metavar="FILE", help=".csv, .tsv, .xlsx or .npy; - is standard output")
    if plot:
        add("--plot", metavar="FILE", help=".png, .svg or .pdf")
    if save:
        add("--save", metavar="FILE", help="the result, for covey predict and covey.load")


def _metric(parser: Any) -> None:
    parser.add_argument(
        "--metric",
        choices=(*_core.METRICS, "manhattan", "precomputed"),
        metavar="NAME",
        help=f"{', '.join(_core.METRICS)} or precomputed",
    )
    parser.add_argument("-p", type=float, help="Minkowski's exponent")


def _cut(parser: Any) -> None:
    cut = parser.add_mutually_exclusive_group()
    cut.add_argument("-k", type=int, help="cut into this many clusters")
    cut.add_argument("--height", type=float, help="cut at this height")
    parser.add_argument("--newick", metavar="FILE", help="write the tree as Newick text")


def _seed(parser: Any) -> None:
    parser.add_argument("--seed", type=int, default=0, help="default: 0")


def _add_trees(commands: Any) -> None:
    linkage = _command(
        commands,
        "linkage",
        trees.linkage,
        "agglomerative tree",
        "linkage iris -k 3 --plot tree.png",
        "linkage customers.xlsx --metric gower -k 4 -o labelled.xlsx",
        "linkage genes.csv --standardize --plot genes.png --plot-kind heatmap",
    )
    linkage.add_argument(
        "--method",
        choices=_core.LINKAGE_METHODS,
        help="default: ward, or average if the metric is not Euclidean",
    )
    diana = _command(
        commands,
        "diana",
        trees.diana,
        "divisive tree by splinter groups",
        "diana iris -k 3 --plot tree.png",
    )
    for parser in (linkage, diana):
        _cut(parser)
        _metric(parser)
        parser.add_argument(
            "--plot-kind", choices=("tree", "heatmap", "silhouette"), default="tree"
        )
        _table(parser)
    mona = _command(
        commands,
        "mona",
        trees.mona,
        "divisive rules on two-valued columns",
        "mona votes.csv --target party -k 4",
    )
    _cut(mona)
    _table(mona, scaled=False)
    distances = _command(
        commands,
        "distances",
        trees.distances,
        "distances between all rows",
        "distances five --metric cityblock",
        "distances data.csv -o distances.npy",
    )
    _metric(distances)
    _table(distances, plot=False, save=False)


def _add_partitions(commands: Any) -> None:
    kmeans = _command(
        commands,
        "kmeans",
        partitions.kmeans,
        "k-means",
        "kmeans iris -k 3 --plot clusters.png",
        "kmeans data.csv -k 8 --standardize -o labelled.csv --save model.npz",
    )
    kmeans.add_argument("-k", type=int, required=True, help="the number of clusters")
    kmeans.add_argument("--method", choices=_core.KMEANS_METHODS, default="lloyd")
    kmeans.add_argument("--init", choices=_core.SEEDINGS, help="a plain run from this start")
    kmeans.add_argument(
        "--n-init", type=int, default=1, metavar="N", help="keep the best of N runs"
    )
    kmeans.add_argument("--max-iter", type=int, default=300, metavar="N")
    isodata = _command(
        commands,
        "isodata",
        partitions.isodata,
        "k-means that splits and merges clusters",
        "isodata iris -k 6",
    )
    isodata.add_argument("-k", type=int, default=2, help="clusters to start from")
    isodata.add_argument("--min-size", type=float, metavar="N", help="discard smaller clusters")
    isodata.add_argument("--max-std", type=float, metavar="X", help="split wider clusters")
    isodata.add_argument("--min-distance", type=float, metavar="X", help="merge closer centres")
    for parser in (kmeans, isodata):
        parser.add_argument("--plot-kind", choices=("clusters", "silhouette"), default="clusters")
    choose = _command(
        commands,
        "choose-k",
        partitions.choose_k,
        "choose the number of clusters",
        "choose-k iris --plot errors.png",
    )
    choose.add_argument(
        "-k", "--max-k", type=int, help="the largest k to try (default: until the answer is clear)"
    )
    choose.add_argument("--criterion", choices=_core.CRITERIA, default="auto")
    som = _command(
        commands,
        "som",
        partitions.som,
        "self-organizing map",
        "som iris --standardize --shape 8x8 --lattice hexagonal --plot map.png",
    )
    som.add_argument("--shape", type=size, metavar="ROWSxCOLS", help="or one number for a chain")
    som.add_argument("--lattice", choices=LATTICES, default="rectangular")
    som.add_argument("--kernel", choices=_core.NEIGHBOURHOODS, default="gaussian")
    som.add_argument("--mode", choices=_core.SOM_MODES, default="batch")
    som.add_argument("--epochs", type=int, metavar="N")
    som.add_argument("--toroidal", action="store_true")
    som.add_argument(
        "--plot-kind",
        choices=("umatrix", "hits", "components", "labels", "projection"),
        default="umatrix",
    )
    for parser in (kmeans, isodata, choose, som):
        _seed(parser)
        _table(parser)
    condorcet = _command(
        commands,
        "condorcet",
        partitions.condorcet,
        "cluster categorical records by vote",
        "condorcet mushrooms.csv --target 1",
    )
    condorcet.add_argument(
        "-k", "--max-clusters", type=int, metavar="N", help="open no more clusters than this"
    )
    condorcet.add_argument("--max-passes", type=int, default=20, metavar="N")
    condorcet.add_argument(
        "--tol", type=float, default=0, help="stop when a smaller share of the records moves"
    )
    condorcet.add_argument(
        "--n-bins",
        type=int,
        default=3,
        metavar="N",
        help="ranges for a column of measurements (default: 3); 0 takes all values as they are",
    )
    _table(condorcet, scaled=False)
    predict = _command(
        commands,
        "predict",
        partitions.predict,
        "assign new rows with a saved model",
        "predict model.npz new.csv -o labelled.csv",
    )
    predict.add_argument("model", metavar="MODEL", help="a file from --save")
    _table(predict, scaled=False, plot=False, save=False)


def _add_images(commands: Any) -> None:
    steps = commands.add_parser("vq", help="compress images with a codebook").add_subparsers(
        required=True, metavar="STEP", prog="covey vq"
    )
    train = _command(
        steps,
        "train",
        images.train,
        "learn a codebook",
        "vq train a.png b.png -o book.npz --plot book.png",
    )
    train.add_argument("images", nargs="+", metavar="IMAGE")
    train.add_argument("-k", "--size", type=int, default=256, help="codewords (default: 256)")
    train.add_argument("--block", type=size, default=(4, 4), metavar="HxW", help="default: 4x4")
    _seed(train)
    encode = _command(
        steps,
        "encode",
        images.encode,
        "encode an image",
        "vq encode book.npz a.png -o a.vq --plot both.png",
    )
    decode = _command(
        steps, "decode", images.decode, "decode an image", "vq decode book.npz a.vq -o decoded.png"
    )
    for parser, name in ((encode, "IMAGE"), (decode, "ENCODED")):
        parser.add_argument("model", metavar="CODEBOOK")
        parser.add_argument("input", metavar=name)
    for parser in (train, encode, decode):
        parser.add_argument("-o", "--output", metavar="FILE", required=True)
    train.add_argument("--plot", metavar="FILE", help="a picture of the codewords")
    encode.add_argument("--plot", metavar="FILE", help="the image beside its decoded copy")


def build_parser() -> Parser:
    parser = Parser(
        prog="covey",
        description="Exact, fast classical cluster analysis.",
        epilog="example: covey linkage iris -k 3 --plot tree.png",
    )
    parser.add_argument("--version", action="version", version=f"covey {cv.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_trees(commands)
    _add_partitions(commands)
    _add_images(commands)
    return parser
