#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#if defined(__unix__) || defined(__APPLE__)
#include <sys/resource.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sched.h>
#endif
#ifdef _WIN32
// Declared here because <windows.h> would bring its macros into every program that uses covey.
struct _MEMORYSTATUSEX;
extern "C" __declspec(dllimport) int __stdcall GlobalMemoryStatusEx(_MEMORYSTATUSEX*);
#endif

#include "covey/core/compiler.hpp"

/// The memory and the CPUs that this process may really use. `root` is put before every system
/// path, so that tests can supply their own files.
namespace covey {
namespace detail {

inline constexpr double no_limit = double(std::numeric_limits<std::ptrdiff_t>::max());

/// Empty if the file is missing.
COVEY_COLD inline std::string contents_of(const std::string& path) {
  std::string text;
  std::FILE* file = std::fopen(path.c_str(), "r");
  if (!file) return text;
  for (int c = std::fgetc(file); c != EOF; c = std::fgetc(file)) text += char(c);
  std::fclose(file);
  return text;
}

/// The number that follows `key` at the start of a line; nothing if there is none, as after "max".
COVEY_COLD inline std::optional<double> number_after(const std::string& key,
                                                     const std::string& path) {
  const std::string text = '\n' + contents_of(path);
  const std::size_t line = text.find('\n' + key);
  if (line == std::string::npos) return std::nullopt;
  const char* start = text.c_str() + line + 1 + key.size();
  char* end;
  const double value = std::strtod(start, &end);
  return end == start ? std::nullopt : std::optional(value);
}

inline std::optional<double> number_in(const std::string& path) { return number_after("", path); }

struct ControlGroup {
  std::string folder;
  bool unified;  // version 2
};

/// This process's Linux control groups for one controller, and their ancestors: each can set
/// limits.
COVEY_COLD inline std::vector<ControlGroup> control_groups(const std::string& controller,
                                                           const std::string& root) {
  std::vector<ControlGroup> groups;
  const std::string text = contents_of(root + "/proc/self/cgroup");
  for (std::size_t line = 0; text.find('\n', line) != std::string::npos;
       line = text.find('\n', line) + 1) {
    // A line is number:controllers:path, and the path may hold colons too.
    const std::size_t first = text.find(':', line) + 1, second = text.find(':', first) + 1;
    const std::string controllers = text.substr(first, second - first - 1);
    std::string path = text.substr(second, text.find('\n', second) - second);
    const bool unified = controllers.empty();
    if (!unified && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos)
      continue;
    const std::string mount = root + "/sys/fs/cgroup" + (unified ? "" : '/' + controller);
    for (;; path.erase(path.rfind('/'))) {
      groups.push_back({.folder = mount + path + '/', .unified = unified});
      if (path.find('/') == std::string::npos) break;
    }
  }
  return groups;
}

/// The least room under any control group's limit. Cached files count as room: they give way.
COVEY_COLD inline double memory_left_in_control_groups(const std::string& root = "") {
  double least = no_limit;
  for (const auto& [folder, unified] : control_groups("memory", root)) {
    const auto limit = number_in(folder + (unified ? "memory.max" : "memory.limit_in_bytes"));
    if (!limit || *limit >= no_limit / 2) continue;
    double used =
        number_in(folder + (unified ? "memory.current" : "memory.usage_in_bytes")).value_or(0);
    for (const std::string cache : {"inactive_file", "active_file"})
      used -= number_after(unified ? cache : "total_" + cache, folder + "memory.stat").value_or(0);
    least = std::min(least, std::max(0.0, *limit - std::max(0.0, used)));
  }
  return least;
}

/// How many CPUs' worth of time the control groups allow.
COVEY_COLD inline double cpu_quota(const std::string& root = "") {
  double least = no_limit;
  for (const auto& [folder, unified] : control_groups("cpu", root)) {
    double quota = 0, period = 0;
    if (unified) {
      std::sscanf(contents_of(folder + "cpu.max").c_str(), "%lf %lf", &quota, &period);
    } else {
      quota = number_in(folder + "cpu.cfs_quota_us").value_or(0);
      period = number_in(folder + "cpu.cfs_period_us").value_or(0);
    }
    if (quota > 0 && period > 0) least = std::min(least, quota / period);
  }
  return least;
}

COVEY_COLD inline int usable_cpus() {
  int cpus = int(std::max(1u, std::thread::hardware_concurrency()));
#ifdef __linux__
  if (cpu_set_t set; sched_getaffinity(0, sizeof set, &set) == 0) cpus = CPU_COUNT(&set);
  static const double quota = std::ceil(cpu_quota());  // read once: a short call cannot afford it
  cpus = int(std::min<double>(cpus, quota));
#endif
  return cpus;
}

}  // namespace detail

/// The bytes that this process can still take: the least of the free memory, the room in its
/// control groups, and the room under its own resource limits.
COVEY_COLD inline double available_memory() {
  double bytes = detail::no_limit;
#if defined(__unix__) || defined(__APPLE__)
  bytes = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  for (const auto& [resource, key] : {std::pair(RLIMIT_AS, "VmSize:"), {RLIMIT_DATA, "VmData:"}})
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      const double used = detail::number_after(key, "/proc/self/status").value_or(0) * 1024;
      bytes = std::min(bytes, std::max(0.0, double(limit.rlim_cur) - used));
    }
#endif
#ifdef __linux__
  if (const auto kilobytes = detail::number_after("MemAvailable:", "/proc/meminfo"))
    bytes = std::min(bytes, *kilobytes * 1024);
  bytes = std::min(bytes, detail::memory_left_in_control_groups());
#endif
#ifdef _WIN32
  struct {
    std::uint32_t length = 64, load = 0;
    std::uint64_t total = 0, free = 0, total_to_commit = 0, free_to_commit = 0, others[3] = {};
  } status;
  if (GlobalMemoryStatusEx(reinterpret_cast<_MEMORYSTATUSEX*>(&status)))
    bytes = double(std::min(status.free, status.free_to_commit));
#endif
  return bytes;
}

}  // namespace covey
