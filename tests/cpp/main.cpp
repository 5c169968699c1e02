#include <filesystem>
#include <fstream>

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

[[maybe_unused]] void test_control_groups() {
  namespace fs = std::filesystem;
  const fs::path root =
      fs::temp_directory_path() /
      detail::text_of("covey-", std::chrono::steady_clock::now().time_since_epoch().count());
  const auto write = [&](const char* path, const char* text) {
    fs::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  };
  write("proc/self/cgroup", "0::/pod/a:b\n");
  write("sys/fs/cgroup/pod/a:b/memory.max", "1000000000\n");
  write("sys/fs/cgroup/pod/a:b/memory.current", "900000000\n");
  write("sys/fs/cgroup/pod/a:b/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/pod/memory.max", "max\n");
  write("sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
  CHECK(detail::memory_left_in_control_groups(root.string()) == 1e8);
  CHECK(detail::cpu_quota(root.string()) == 1.5);
  write("sys/fs/cgroup/pod/a:b/memory.stat", "anon 5\ninactive_file 200000000\n");
  CHECK(detail::memory_left_in_control_groups(root.string()) == 3e8);

  write("proc/self/cgroup", "4:memory:/job\n3:cpuset:/\n2:cpu,cpuacct:/job\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "1000\n");
  write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "300000\n");
  write("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  CHECK(detail::memory_left_in_control_groups(root.string()) == 4000);
  CHECK(detail::cpu_quota(root.string()) == 3);
  fs::remove_all(root);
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
#ifndef _WIN32
  test_control_groups();
#endif
  test_distances<float>();
  test_distances<double>();
  test_trees();
  test_partitions();
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed != 0;
}
