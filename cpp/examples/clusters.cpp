#include <covey/covey.hpp>
#include <iostream>
#include <string>
#include <vector>

/// The fewest insertions, deletions and changes of a letter that turn one word into the other.
int edit_distance(const std::string& a, const std::string& b) {
  std::vector<int> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    int diagonal = row[0];
    ++row[0];
    for (std::size_t j = 1; j < row.size(); ++j) {
      const int changed = diagonal + (letter != b[j - 1]);
      diagonal = row[j];
      row[j] = std::min({changed, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

int main() {
  const double points[] = {1, 1, 1.5, 2, 3, 4, 5, 7, 3.5, 5, 4.5, 5, 3.5, 4.5};
  const covey::MatrixView X(points, 7, 2);

  const covey::Dendrogram tree = covey::linkage(X, {.method = covey::LinkageMethod::average});
  std::cout << "average linkage:";
  for (const covey::Index label : covey::cut(tree, 2)) std::cout << ' ' << label;

  const covey::Partition partition = covey::kmeans(X, 2);
  std::cout << "\nk-means: SSE " << partition.sse << ", silhouette "
            << covey::silhouette(X, partition.labels) << '\n';

  // Anything can be clustered, given a function of two items' numbers.
  const std::string words[] = {"cluster", "bluster", "covey", "clutter", "cover", "convey"};
  const auto spelling = covey::from_function(
      6, [&](covey::Index i, covey::Index j) { return edit_distance(words[i], words[j]); });
  const covey::Labels labels =
      covey::cut(covey::linkage(spelling, {.method = covey::LinkageMethod::average}), 2);
  std::cout << "words:";
  for (int i = 0; i < 6; ++i) std::cout << ' ' << words[i] << '=' << labels[i];
  std::cout << '\n';
}
