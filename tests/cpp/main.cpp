#include "check.hpp"

using namespace covey;

namespace {

void test_context() {
  const Context context(4);
  std::vector<int> visits(100'000);
  context.parallel_for(std::ssize(visits), 100, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) ++visits[i];
  });
  CHECK(std::ranges::count(visits, 1) == std::ssize(visits));
  CHECK(refuses([&] {
    context.parallel_for(1000, 1e5, [](Index begin, Index) { require(begin != 500, "stop"); });
  }));
  std::atomic<Index> after{0};
  context.parallel_for(1000, 1e5, [&](Index begin, Index end) { after += end - begin; });
  CHECK(after == 1000);
}

template <class T>
void test_distances() {
  const auto X = blobs<T>(77, 19);
  const Buffer<T> D = pdist(X.view());
  CHECK(near(D[pair_index(77, 5, 70)], std::sqrt(squared_distance(X.row(5), X.row(70), 19)), 1e-6));
  for (int kind = 0; kind <= int(MetricKind::gower); ++kind) {
    const Metric metric{MetricKind(kind), 2.5};
    CHECK(squareform(cdist(X.view(), X.view(), metric).view()) == pdist(X.view(), metric));
  }
  CHECK(squareform(squareform(std::span<const T>(D)).view()) == D);
  CHECK(std::ranges::max(standardize(X.view(), Scaling::range).values) == 1);
  CHECK(refuses([] { pdist(MatrixView<T>()); }));
}

}  // namespace

int main() {
  std::printf("instruction set: %s\n", kernels<float>().instruction_set);
  test_context();
  test_distances<float>();
  test_distances<double>();
  test_trees();
  test_partitions();
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed != 0;
}
