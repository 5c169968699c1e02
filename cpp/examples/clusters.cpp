#include <covey/covey.hpp>
#include <iostream>

int main() {
  const double points[] = {1, 1, 1.5, 2, 3, 4, 5, 7, 3.5, 5, 4.5, 5, 3.5, 4.5};
  const covey::MatrixView X(points, 7, 2);

  const covey::Dendrogram tree = covey::linkage(X, {.method = covey::LinkageMethod::average});
  std::cout << "average linkage:";
  for (const covey::Index label : covey::cut(tree, 2)) std::cout << ' ' << label;

  const covey::Partition partition = covey::kmeans(X, 2);
  std::cout << "\nk-means: SSE " << partition.sse << ", silhouette "
            << covey::silhouette(X, partition.labels) << '\n';
}
