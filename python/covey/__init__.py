"""Exact, fast classical cluster analysis.

>>> import covey as cv
>>> cv.linkage(cv.datasets.load("five"), "average").cut(2).tolist()
[0, 0, 1, 1, 1]
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from covey import _core, datasets
from covey.distance import cdist, pdist, similarity_to_distance, squareform
from covey.hierarchy.build import diana, linkage
from covey.hierarchy.dendrogram import Dendrogram
from covey.partition.kmeans import forgy, kmeans
from covey.partition.result import Partition
from covey.stats.scaler import Scaler, standardize
from covey.stats.scores import (
    Scatter,
    adjusted_rand,
    calinski_harabasz,
    davies_bouldin,
    scatter,
    silhouette,
    silhouette_samples,
)
from covey.tables.table import Table

if TYPE_CHECKING:
    from covey.categorical.condorcet import CondorcetPartition, condorcet
    from covey.categorical.mona import Mona, mona
    from covey.maps.result import SOM
    from covey.maps.train import som
    from covey.partition.choose_k import KChoice, choose_k
    from covey.partition.isodata import IsodataPartition, isodata
    from covey.stats.scaled import Scaled
    from covey.storage.store import load, save
    from covey.tables.read import read_table
    from covey.vq.codebook import Codebook, lbg
    from covey.vq.codec import ImageCodec
    from covey.vq.encoded import EncodedImage
    from covey.vq.images import psnr, read_image, write_image

__version__ = _core.version
__all__ = [
    "SOM",
    "Codebook",
    "CondorcetPartition",
    "Dendrogram",
    "EncodedImage",
    "ImageCodec",
    "IsodataPartition",
    "KChoice",
    "Mona",
    "Partition",
    "Scaled",
    "Scaler",
    "Scatter",
    "Table",
    "adjusted_rand",
    "calinski_harabasz",
    "cdist",
    "choose_k",
    "condorcet",
    "datasets",
    "davies_bouldin",
    "diana",
    "forgy",
    "get_include",
    "isodata",
    "kmeans",
    "lbg",
    "linkage",
    "load",
    "mona",
    "pdist",
    "psnr",
    "read_image",
    "read_table",
    "save",
    "scatter",
    "show_config",
    "silhouette",
    "silhouette_samples",
    "similarity_to_distance",
    "som",
    "squareform",
    "standardize",
    "write_image",
]

# Imported on first use, which keeps `import covey` quick.
_DEFERRED = {
    "categorical.condorcet": ("CondorcetPartition", "condorcet"),
    "categorical.mona": ("Mona", "mona"),
    "maps.result": ("SOM",),
    "maps.train": ("som",),
    "partition.choose_k": ("KChoice", "choose_k"),
    "partition.isodata": ("IsodataPartition", "isodata"),
    "stats.scaled": ("Scaled",),
    "storage.store": ("load", "save"),
    "tables.read": ("read_table",),
    "vq.codebook": ("Codebook", "lbg"),
    "vq.codec": ("ImageCodec",),
    "vq.encoded": ("EncodedImage",),
    "vq.images": ("psnr", "read_image", "write_image"),
}


def __getattr__(name: str) -> Any:
    if name in ("plot", "estimators"):
        return import_module(f"covey.{name}")
    for module, names in _DEFERRED.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"covey.{module}"), name))
    raise AttributeError(f"module 'covey' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def get_include() -> str:
    """The folder to put on a C++ compiler's include path."""
    return os.path.join(os.path.dirname(_core.__file__), "include")


def show_config() -> None:
    """Print the version, the instruction set in use and the default number of threads."""
    print(f"covey {__version__}")
    print(f"instruction set: {_core.instruction_set}")
    print(f"threads: {_core.default_threads()}")
    print(f"headers: {get_include()}")
