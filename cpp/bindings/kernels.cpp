// Compiled once per instruction set, with COVEY_KERNELS naming that build.
#define COVEY_COMPILE_KERNELS
#include "dispatch.hpp"

namespace covey::detail {
namespace {

template <class... Table>
constexpr std::tuple<const Table*...> filled(std::tuple<const Table*...>) {
  return {&simd::table<Table, xsimd::default_arch>...};
}

}  // namespace

// It is a constant, so that no code of this instruction set runs on a CPU that lacks it.
constinit const KernelBuild COVEY_KERNELS{
    .instruction_set = simd::instruction_set<xsimd::default_arch>,
    .tables = filled(TablesFor<float, double>{})};

}  // namespace covey::detail
