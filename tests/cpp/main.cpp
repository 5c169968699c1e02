// Usage: covey_tests [WORD]. Runs the tests whose names hold the word, or else all.
#include "check.hpp"

#include <covey/kernels/simd/vector.hpp>

int main(int count, char** arguments) {
  std::printf("instruction set: %s\n", covey::detail::simd::instruction_set<xsimd::default_arch>);
  const std::string word = count > 1 ? arguments[1] : "";
  for (const check::Test& test : check::tests) {
    if (std::string(test.name).find(word) == std::string::npos) continue;
    const check::Case in_test("the test ", test.name);
    const int checks_before = check::passed + check::failed;
    try {
      test.run();
    } catch (const std::exception& error) {
      CHECK_NO_FAULT(std::string("it threw: ") + error.what(), test.name);
    }
    if (check::passed + check::failed == checks_before)
      CHECK_NO_FAULT("it checked nothing", test.name);
  }
  std::printf("%d passed, %d failed\n", check::passed, check::failed);
  return check::failed > 0 || check::passed == 0;
}
