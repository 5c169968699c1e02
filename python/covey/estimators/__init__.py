"""scikit-learn estimators: thin classes over covey's functions, with scikit-learn's names."""

from covey._extras import need

need("sklearn", "sklearn")

from covey.estimators.centres import LBG, Isodata, KMeans, SelfOrganizingMap  # noqa: E402
from covey.estimators.records import Condorcet  # noqa: E402
from covey.estimators.trees import AgglomerativeClustering, DivisiveClustering  # noqa: E402

__all__ = [
    "LBG",
    "AgglomerativeClustering",
    "Condorcet",
    "DivisiveClustering",
    "Isodata",
    "KMeans",
    "SelfOrganizingMap",
]
