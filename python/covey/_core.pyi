"""The compiled core. Each section is one file of cpp/bindings."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias, TypedDict

from covey._types import Array

Weights: TypeAlias = Array | None

class Execution(Protocol):
    @property
    def threads(self) -> int: ...
    @property
    def report(self) -> Callable[[int, int], None] | None: ...

# module.cpp
Owner: type
version: str
instruction_set: str

def default_threads() -> int: ...
def available_memory() -> float: ...
def require_memory(size: float, what: str) -> None: ...

# distance.cpp
METRICS: list[str]

class Metric(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def p(self) -> float: ...
    @property
    def columns(self) -> Sequence[str]: ...
    @property
    def column_weights(self) -> Sequence[float]: ...

def pdist(X: Array, metric: Metric, out: Array, execution: Execution) -> Array: ...
def cdist(A: Array, B: Array, metric: Metric, out: Array, execution: Execution) -> Array: ...
def squareform(D: Array, execution: Execution) -> Array: ...
def looks_like_distances(X: Array) -> bool: ...

# stats.cpp
SCALINGS: list[str]

class Scales(TypedDict):
    center: Array
    scale: Array

class PrincipalAxes(TypedDict):
    mean: Array
    axes: Array
    variances: Array
    total_variance: float

class Scatter(TypedDict):
    within: Array
    between: Array
    total: Array

def column_scales(X: Array, method: str, execution: Execution) -> Scales: ...
def standardize(X: Array, center: Array, scale: Array, execution: Execution) -> Array: ...
def principal_axes(X: Array, count: int) -> PrincipalAxes: ...
def scatter(X: Array, labels: Array, execution: Execution) -> Scatter: ...
def calinski_harabasz(X: Array, labels: Array, execution: Execution) -> float: ...
def davies_bouldin(X: Array, labels: Array, execution: Execution) -> float: ...
def adjusted_rand(a: Array, b: Array) -> float: ...
def silhouette_samples(X: Array, labels: Array, metric: Metric, execution: Execution) -> Array: ...

# hierarchy.cpp
LINKAGE_METHODS: list[str]

def linkage(
    X: Array,
    method: str,
    metric: Metric,
    sample_weight: Weights,
    gini_threshold: float,
    execution: Execution,
) -> Array: ...
def diana(X: Array, metric: Metric, execution: Execution) -> Array: ...
def nearest_cluster(
    fitted: Array | None,
    Z: Array,
    labels: Array,
    X: Array,
    method: str,
    metric: Metric,
    execution: Execution,
) -> Array: ...
def check_linkage(Z: Array) -> None: ...
def cut(Z: Array, k: int) -> Array: ...
def cut_at_height(Z: Array, height: float) -> Array: ...
def leaves(Z: Array) -> Array: ...
def first_positions(Z: Array) -> Array: ...
def peak_heights(Z: Array) -> Array: ...
def structure_coefficient(Z: Array) -> float: ...
def cophenetic(Z: Array, execution: Execution) -> Array: ...
def cophenetic_correlation(Z: Array, D: Array, execution: Execution) -> float: ...
def optimal_order(Z: Array, D: Array, execution: Execution) -> Array: ...

# remote_source.hpp
class Step(TypedDict):
    means: Array
    weights: Array
    error: float
    errors: Array
    farthest: Array
    reach: Array

class Summary(TypedDict):
    rows: Array
    weights: Array

class Source(Protocol):
    shape: tuple[int, int]
    dtype: Any
    def step(self, centers: Array) -> Step: ...
    def summary(self, count: int, seeding: str, seed: int) -> Summary: ...

# partition.cpp
KMEANS_METHODS: list[str]
SEEDINGS: list[str]
CRITERIA: list[str]
likely_valley: float

class Partition(TypedDict):
    """A fit to a Source comes without labels and sizes, which the source then gives."""

    labels: Array
    centers: Array
    sse: float
    sizes: Array
    n_iter: int
    converged: bool

class IsodataStep(TypedDict):
    clusters: int
    sse: float
    discarded: int
    split: int
    merged: int

class Isodata(TypedDict):
    partition: Partition
    history: list[IsodataStep]
    min_size: float
    max_std: float
    min_distance: float

class KChoice(TypedDict):
    best: int
    knee: int
    scores: Array
    partitions: list[Partition]
    clustered: bool
    groups: int

class LbgLevel(TypedDict):
    size: int
    distortion: float

class Codebook(TypedDict):
    vectors: Array
    history: list[LbgLevel]

def kmeans(
    X: Array | Source,
    k: int,
    start: Array | None,
    method: str,
    init: str | None,
    refine: bool | None,
    n_init: int,
    max_iter: int,
    tol: float | None,
    sample_weight: Weights,
    seed: int,
    execution: Execution,
) -> Partition: ...
def summarize(
    X: Array, sample_weight: Weights, count: int, seeding: str, seed: int, execution: Execution
) -> Summary: ...
def step(X: Array, centers: Array, sample_weight: Weights, execution: Execution) -> Step: ...
def predict(X: Array, centers: Array, execution: Execution) -> Array: ...
def needs_float64(X: Array) -> bool: ...
def check_weights(sample_weight: Array) -> None: ...
def isodata(
    X: Array,
    k: int,
    start: Array | None,
    min_size: float | None,
    max_std: float | None,
    min_distance: float | None,
    max_merges: int | None,
    max_iter: int,
    sample_weight: Weights,
    seed: int,
    execution: Execution,
) -> Isodata: ...
def choose_k(
    X: Array,
    ks: list[int] | None,
    criterion: str,
    sample_weight: Weights,
    seed: int,
    execution: Execution,
) -> KChoice: ...
def lbg(
    X: Array | Source,
    size: int,
    refine: bool,
    tol: float,
    sample_weight: Weights,
    seed: int,
    execution: Execution,
) -> Codebook: ...

# categorical.cpp
class Factors(TypedDict):
    codes: Array
    firsts: Array

class Condorcet(TypedDict):
    labels: Array
    score: int
    mode_codes: Array
    n_passes: int
    converged: bool

class Mona(TypedDict):
    labels: Array
    linkage: Array
    splits: dict[str, Array]
    fills: dict[str, Array]

def factorize(words: Array) -> Factors: ...
def condorcet(
    records: Array, max_passes: int, max_clusters: int | None, tol: float, execution: Execution
) -> Condorcet: ...
def condorcet_predict(
    records: Array, labels: Array, fresh: Array, execution: Execution
) -> Array: ...
def mona(B: Array, execution: Execution) -> Mona: ...
def mona_predict(B: Array, splits: dict[str, Array], fills: dict[str, Array]) -> Array: ...

# som.cpp
NEIGHBOURHOODS: list[str]
SOM_MODES: list[str]
SOM_STARTS: list[str]

class Lattice(Protocol):
    @property
    def rows(self) -> int: ...
    @property
    def cols(self) -> int: ...
    @property
    def hexagonal(self) -> bool: ...
    @property
    def toroidal(self) -> bool: ...

class Decay(Protocol):
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...

class LatticeFields(TypedDict):
    rows: int
    cols: int
    hexagonal: bool
    toroidal: bool

class Map(TypedDict):
    units: Array
    epochs: int

class MapErrors(TypedDict):
    quantization: float
    topographic: float

def map_summary(X: Source, seed: int, execution: Execution) -> Summary: ...
def lattice_for(
    X: Array, sample_weight: Weights, hexagonal: bool, toroidal: bool, execution: Execution
) -> LatticeFields: ...
def initial_units(
    X: Array, lattice: Lattice, init: str, sample_weight: Weights, seed: int, execution: Execution
) -> Array: ...
def som(
    X: Array | Source,
    lattice: Lattice,
    start: Array,
    kernel: str,
    mode: str,
    epochs: int | None,
    sigma: Decay | None,
    learning_rate: Decay | None,
    tol: float,
    sample_weight: Weights,
    seed: int,
    execution: Execution,
) -> Map: ...
def positions(lattice: Lattice) -> Array: ...
def umatrix(units: Array, lattice: Lattice) -> Array: ...
def map_errors(X: Array, units: Array, lattice: Lattice, execution: Execution) -> MapErrors: ...
def label_units(X: Array, classes: Array, units: Array, execution: Execution) -> Array: ...
def lvq(
    X: Array,
    classes: Array,
    units: Array,
    unit_classes: Array,
    epochs: int,
    learning_rate: float,
    seed: int,
    execution: Execution,
) -> Array: ...
