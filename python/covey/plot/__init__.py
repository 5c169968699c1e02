"""Pictures. Each function takes `ax` and returns it; without one it makes a figure."""

from covey.plot.heatmap import heatmap
from covey.plot.images import comparison
from covey.plot.partitions import silhouette

__all__ = ["comparison", "heatmap", "silhouette"]
