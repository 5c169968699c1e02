#pragma once

#include <cmath>
#include <covey/covey.hpp>
#include <cstdio>

inline int passed = 0, failed = 0;

inline void record(bool ok, const char* text, const char* file, int line) {
  ++(ok ? passed : failed);
  if (!ok) std::printf("%s:%d: %s\n", file, line, text);
}

#define CHECK(...) record((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

inline bool near(double a, double b, double tolerance = 1e-9) {
  return std::abs(a - b) <= tolerance * std::max(std::abs(a), std::abs(b));
}

template <class Call>
bool refuses(Call call) {
  try {
    call();
  } catch (const std::invalid_argument&) {
    return true;
  }
  return false;
}

/// Points around five places; on a grid, so with ties and duplicates, if `coarse`.
template <class T>
covey::Matrix<T> blobs(covey::Index n, covey::Index d, bool coarse = false) {
  covey::Random random(n + d);
  covey::Matrix<T> X(n, d);
  for (covey::Index i = 0; i < n * d; ++i) {
    const double x = 4 * random.uniform() + double(covey::scramble(i / d % 5 * d + i % d) % 20);
    X.values[i] = T(coarse ? std::round(x) : x);
  }
  return X;
}

void test_trees();
void test_partitions();
