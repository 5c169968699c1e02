#pragma once

// This header comes first in every test file, so that all of them check covey's invariants.
#undef NDEBUG
#define COVEY_DEBUG

#include <cmath>
#include <covey/core/error.hpp>
#include <covey/core/random.hpp>
#include <cstdio>
#include <optional>
#include <ranges>
#include <string>

namespace check {

inline int passed = 0, failed = 0;

struct Test {
  const char* name;
  void (*run)();
};
inline std::vector<Test> tests;

inline bool add(const char* name, void (*run)()) {
  tests.push_back({.name = name, .run = run});
  return true;
}

/// While it lives, a failed check also prints this description of the input.
class Case {
 public:
  template <class... Parts>
  explicit Case(const Parts&... parts) {
    open.push_back(covey::detail::text_of(parts...));
  }
  Case(const Case&) = delete;
  ~Case() { open.pop_back(); }

  static inline std::vector<std::string> open;
};

/// What is wrong. It is empty if nothing is.
using Fault = std::string;

COVEY_NOINLINE inline bool record(const Fault& fault, const char* text, const char* file,
                                  int line) {
  if (fault.empty()) {
    ++passed;
    return true;
  }
  ++failed;
  std::printf("%s:%d: %s\n  %s\n", file, line, text, fault.c_str());
  for (const std::string& description : Case::open) std::printf("  with %s\n", description.c_str());
  std::fflush(stdout);
  return false;
}

COVEY_NOINLINE inline std::string shown(double value) {
  char digits[32];
  std::snprintf(digits, sizeof digits, "%.17g", value);
  return digits;
}

/// Compares numbers, or ranges of them entry by entry. The tolerance is a share of the larger
/// magnitude, or of `least_scale` if that is more.
template <class A, class B>
COVEY_NOINLINE Fault difference(const A& a, const B& b, double tolerance = 0,
                                double least_scale = 0) {
  if constexpr (std::is_convertible_v<A, std::string>) {
    return std::string(a) == b ? "" : '"' + std::string(a) + "\" against \"" + b + '"';
  } else if constexpr (std::ranges::range<A>) {
    if (std::size(a) != std::size(b))
      return covey::detail::text_of(std::size(a), " entries against ", std::size(b));
    for (std::size_t i = 0; i < std::size(a); ++i)
      if (const Fault fault = difference(a[i], b[i], tolerance, least_scale); !fault.empty())
        return covey::detail::text_of("entry ", i, " is ", fault);
    return "";
  } else {
    const double x = double(a), y = double(b);
    const double scale = std::max({std::abs(x), std::abs(y), least_scale});
    const bool is_near = std::isfinite(scale) && std::abs(x - y) <= tolerance * scale;
    return x == y || is_near ? "" : shown(x) + " against " + shown(y);
  }
}

inline Fault unless_less(double a, double b) {
  return a < b ? "" : shown(a) + " is not below " + shown(b);
}

/// The Error that the call throws, if it does.
template <class Error, class Call>
std::optional<Error> thrown_by(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

template <class Call>
Fault unless_refused(const char* words, Call call) {
  const auto error = thrown_by<std::invalid_argument>(call);
  if (!error) return "it was accepted";
  const std::string message = error->what();
  return message.find(words) != std::string::npos ? "" : "the message is: " + message;
}

template <class T>
inline constexpr const char* type_name = sizeof(T) == 4 ? "float" : "double";

/// Points around five places; on a grid, so with ties and duplicates, if `coarse`.
template <class T>
covey::Matrix<T> blobs(covey::Index n, covey::Index d, bool coarse = false) {
  covey::detail::Random random(n + d);
  covey::Matrix<T> X(n, d);
  for (covey::Index i = 0; i < n * d; ++i) {
    const double place = double(covey::detail::scramble(i / d % 5 * d + i % d) % 20);
    const double x = place + 4 * random.uniform();
    X.values[i] = T(coarse ? std::round(x) : x);
  }
  return X;
}

/// The place that each row of `blobs` is around.
inline covey::Labels blob_labels(covey::Index n) {
  covey::Labels labels(n);
  for (covey::Index i = 0; i < n; ++i) labels[i] = i % 5;
  return labels;
}

}  // namespace check

#define TEST(name)                                                              \
  static void name();                                                           \
  [[maybe_unused]] static const bool name##_is_added = check::add(#name, name); \
  static void name()

// Each check returns whether it passed.
#define CHECK_NO_FAULT(fault, text) check::record(fault, text, __FILE__, __LINE__)
#define CHECK(...) CHECK_NO_FAULT((__VA_ARGS__) ? "" : "it is false", #__VA_ARGS__)
#define CHECK_EQUAL(...) CHECK_NO_FAULT(check::difference(__VA_ARGS__), #__VA_ARGS__)
#define CHECK_NEAR(a, b, ...) CHECK_NO_FAULT(check::difference(a, b, __VA_ARGS__), #a ", " #b)
#define CHECK_LESS(...) CHECK_NO_FAULT(check::unless_less(__VA_ARGS__), #__VA_ARGS__)
/// The expression must throw std::invalid_argument with these words in its message.
#define CHECK_REFUSED(words, ...) \
  CHECK_NO_FAULT(check::unless_refused(words, [&] { __VA_ARGS__; }), #__VA_ARGS__)
