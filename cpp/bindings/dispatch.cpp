#include "dispatch.hpp"

#include <cstdlib>
#include <string>
#include <xsimd/config/xsimd_cpuid.hpp>

#include "covey/core/error.hpp"
#include "covey/search/kernels.hpp"

namespace covey {
namespace {
bindings::KernelTables chosen;
}

void bindings::choose_kernels() {
  const char* variable = std::getenv("COVEY_SIMD");
  const std::string limit = variable && *variable ? variable : "avx512";
  require(limit == "avx512" || limit == "avx2" || limit == "baseline",
          "COVEY_SIMD must be avx512, avx2 or baseline, not '", limit, "'");
  chosen = baseline_kernels();
#ifdef COVEY_X86_KERNELS
  const auto cpu = xsimd::available_architectures();
  if (limit != "baseline" && cpu.fma3_avx2) chosen = avx2_kernels();
  if (limit == "avx512" && cpu.avx512bw && cpu.avx512dq) chosen = avx512_kernels();
#endif
}

template <Real T>
const KernelTable<T>& kernels() {
  if constexpr (std::is_same_v<T, float>)
    return *chosen.float32;
  else
    return *chosen.float64;
}

template const KernelTable<float>& kernels<float>();
template const KernelTable<double>& kernels<double>();

}  // namespace covey
