#include "dispatch.hpp"

#include <cstdlib>
#include <string>
#include <xsimd/config/xsimd_cpuid.hpp>

#include "covey/core/error.hpp"

namespace covey::detail {
namespace {

const KernelBuild& best_build() {
  const char* variable = std::getenv("COVEY_SIMD");
  const std::string limit = variable && *variable ? variable : "avx512";
  require(limit == "avx512" || limit == "avx2" || limit == "baseline",
          "COVEY_SIMD must be avx512, avx2 or baseline, not '", limit, "'");
#ifdef COVEY_X86_KERNELS
  const auto cpu = xsimd::available_architectures();
  if (limit == "avx512" && cpu.avx512bw && cpu.avx512dq) return avx512_kernels;
  if (limit != "baseline" && cpu.fma3_avx2) return avx2_kernels;
#endif
  return baseline_kernels;
}

template <class... Table>
void dispatch_to(const std::tuple<const Table*...>& tables) {
  ((dispatched<Table> = std::get<const Table*>(tables)), ...);
}

}  // namespace

const char* choose_kernels() {
  const KernelBuild& build = best_build();
  dispatch_to(build.tables);
  return build.instruction_set;
}

}  // namespace covey::detail
