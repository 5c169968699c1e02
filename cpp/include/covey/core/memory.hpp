#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <fstream>
#include <limits>
#include <new>
#include <string>
#include <utility>
#include <vector>

#if defined(__unix__) || defined(__APPLE__)
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace covey {

/// Cache-line aligned, not zeroed, and on huge pages when large.
template <class T>
struct BufferAllocator {
  using value_type = T;
  static constexpr std::size_t line = 64, huge_page = std::size_t{1} << 21;

  BufferAllocator() = default;
  template <class U>
  BufferAllocator(const BufferAllocator<U>&) {}

  static std::size_t alignment(std::size_t n) {
    return n * sizeof(T) < huge_page ? line : huge_page;
  }

  T* allocate(std::size_t n) {
    void* memory = ::operator new(n * sizeof(T), std::align_val_t{alignment(n)});
#ifdef MADV_HUGEPAGE
    if (alignment(n) == huge_page) madvise(memory, n * sizeof(T), MADV_HUGEPAGE);
#endif
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t n) {
    ::operator delete(memory, std::align_val_t{alignment(n)});
  }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BufferAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

/// A job that was refused before it started.
class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(std::string message) : message_(std::move(message)) {}
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

/// The bytes this process can hope to use: the least of free memory, the limits of its control
/// groups, and its own resource limits.
inline double available_memory() {
  double bytes = double(std::numeric_limits<std::ptrdiff_t>::max());
#if defined(__unix__) || defined(__APPLE__)
  bytes = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA})
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      bytes = std::min(bytes, double(limit.rlim_cur));
#endif
#ifdef __linux__
  std::ifstream info("/proc/meminfo"), groups("/proc/self/cgroup");
  for (std::string line; std::getline(info, line);)
    if (line.starts_with("MemAvailable:"))
      bytes = std::min(bytes, std::stod(line.substr(13)) * 1024);
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    const std::string file = unified ? "/memory.max" : "/memory.limit_in_bytes";
    for (std::string path = line.substr(line.rfind(':') + 1);; path.erase(path.rfind('/'))) {
      if (double limit; std::ifstream(root + path + file) >> limit) bytes = std::min(bytes, limit);
      if (path.find('/') == std::string::npos) break;
    }
  }
#endif
  return bytes;
}

/// Throws OutOfMemory, with the size that `what` needs, unless it fits.
inline void require_memory(double bytes, const char* what) {
  constexpr double always_fits = 64e6;  // spares small calls a look at the system's files
  if (bytes < always_fits) return;
  if (const double available = available_memory(); bytes > available) {
    char message[200];
    std::snprintf(message, sizeof message, "%s needs %.2f GB of memory, and %.2f GB is available",
                  what, bytes / 1e9, available / 1e9);
    throw OutOfMemory(message);
  }
}

}  // namespace covey
