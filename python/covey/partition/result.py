"""A flat clustering around centres."""

from typing import TYPE_CHECKING, Any

from covey._arguments import Execution
from covey._result import Result, brief, record
from covey._streaming.rows import nearest
from covey._types import Array, Data, Names

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@record
class Partition(Result):
    """However a run stopped, `labels == predict(X)`, and `sse` is their error."""

    labels: Array
    centers: Array
    sse: float
    sizes: Array
    n_iter: int
    converged: bool
    columns: Names = None
    names: Names = None

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}(k={len(self.centers)}, sse={self.sse:.6g}, "
            f"sizes={brief(self.sizes)}, converged={self.converged})"
        )

    def predict(self, X: Data, *, threads: int | None = None) -> Any:
        """Each row's nearest centre. Named columns are matched by name."""
        with Execution(threads) as execution:
            return nearest(X, self.centers, self.columns, execution)

    def plot(self, X: Data, ax: "Axes | None" = None) -> "Axes":
        """Draw the rows by cluster: on the first two principal components above two dimensions."""
        from covey._drawing.partitions import clusters

        return clusters(self, X, ax)
