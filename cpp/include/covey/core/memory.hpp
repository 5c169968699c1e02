#pragma once

#include <cstddef>
#include <cstdio>
#include <new>
#include <string>
#include <utility>
#include <vector>

#if defined(__unix__) || defined(__APPLE__)
#include <sys/mman.h>
#endif

#include "covey/core/machine.hpp"

namespace covey {

/// A job that does not fit. Its message gives the size.
class OutOfMemory : public std::bad_alloc {
 public:
  COVEY_COLD OutOfMemory(const char* what, double needed, double available) {
    char message[200];
    std::snprintf(message, sizeof message,
                  "%.100s needs %.2f GB of memory, and %.2f GB is available", what, needed / 1e9,
                  available / 1e9);
    message_ = message;
  }
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

namespace detail {

/// Throws OutOfMemory, with the size that `what` needs, unless it fits.
COVEY_NOINLINE inline void require_memory(double bytes, const char* what) {
  constexpr double always_fits = 16e6;  // spares small calls a look at the system's files
  constexpr double reserve = 16e6;  // for threads' stacks and the small arrays beside a large one
  if (bytes < always_fits) return;
  const double available = std::max(0.0, available_memory() - reserve);
  if (bytes > available) throw OutOfMemory(what, bytes, available);
}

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

  COVEY_NOINLINE T* allocate(std::size_t n) {
    void* memory = ::operator new(n * sizeof(T), std::align_val_t{alignment(n)}, std::nothrow);
    if (!memory) throw OutOfMemory("a working array", double(n * sizeof(T)), available_memory());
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

inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

}  // namespace detail

/// A vector whose new elements are not zeroed unless a value is given.
template <class T>
using Buffer = std::vector<T, detail::BufferAllocator<T>>;

}  // namespace covey
