#include "check.hpp"

#include <covey/core/context.hpp>
#include <covey/core/machine.hpp>
#include <filesystem>
#include <fstream>

using namespace covey;

TEST(parallel_for_visits_each_item_once) {
  const Context context(4);
  std::vector<int> visits(100'000);
  context.parallel_for(std::ssize(visits), 100, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) ++visits[i];
  });
  CHECK_EQUAL(visits, std::vector<int>(visits.size(), 1));
}

TEST(a_context_outlives_an_exception_in_a_worker) {
  const Context context(4);
  const auto stop_halfway = [](Index begin, Index) { detail::require(begin != 500, "stop"); };
  CHECK_REFUSED("stop", context.parallel_for(1000, 1e5, stop_halfway));
  std::atomic<Index> visited{0};
  context.parallel_for(1000, 1e5, [&](Index begin, Index end) { visited += end - begin; });
  CHECK_EQUAL(visited.load(), 1000);
}

#ifndef _WIN32
TEST(limits_are_read_from_control_groups) {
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
  CHECK_EQUAL(detail::memory_left_in_control_groups(root.string()), 1e8);
  CHECK_EQUAL(detail::cpu_quota(root.string()), 1.5);
  write("sys/fs/cgroup/pod/a:b/memory.stat", "anon 5\ninactive_file 200000000\n");
  CHECK_EQUAL(detail::memory_left_in_control_groups(root.string()), 3e8);

  write("proc/self/cgroup", "4:memory:/job\n3:cpuset:/\n2:cpu,cpuacct:/job\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "1000\n");
  write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "300000\n");
  write("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  CHECK_EQUAL(detail::memory_left_in_control_groups(root.string()), 4000);
  CHECK_EQUAL(detail::cpu_quota(root.string()), 3);
  fs::remove_all(root);
}
#endif
