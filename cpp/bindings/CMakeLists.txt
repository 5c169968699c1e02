find_package(pybind11 CONFIG REQUIRED)

function(covey_configure target)
  target_link_libraries(${target} PRIVATE covey::covey)
  target_compile_definitions(${target} PRIVATE COVEY_RUNTIME_DISPATCH)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF COMPILE_WARNING_AS_ERROR ${COVEY_WERROR})
  if(MSVC)
    target_compile_options(${target} PRIVATE /bigobj /permissive-)
    # Without the second, a mutex crashes if another package has loaded an older C++ runtime.
    target_compile_definitions(${target} PRIVATE
      _CRT_SECURE_NO_WARNINGS _DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -fno-math-errno)
  endif()
endfunction()

# One build of the kernels. These objects follow the module's own on the link line.
function(covey_add_kernels name)
  add_library(kernels_${name} OBJECT kernels.cpp)
  covey_configure(kernels_${name})
  target_compile_definitions(kernels_${name} PRIVATE COVEY_KERNELS=${name}_kernels)
  target_compile_options(kernels_${name} PRIVATE ${ARGN})
  target_link_libraries(_core PRIVATE kernels_${name})
endfunction()

# NO_EXTRAS: link-time optimization could mix code of different instruction sets.
pybind11_add_module(_core NO_EXTRAS
  module.cpp dispatch.cpp distance.cpp stats.cpp hierarchy.cpp partition.cpp categorical.cpp som.cpp)
covey_configure(_core)
covey_add_kernels(baseline)

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("
  #if !defined(__x86_64__) && !defined(_M_X64)
  #error
  #endif
  int main() {}" COVEY_X86)
if(COVEY_X86)
  target_compile_definitions(_core PRIVATE COVEY_X86_KERNELS)
  if(MSVC)
    covey_add_kernels(avx2 /arch:AVX2)
    covey_add_kernels(avx512 /arch:AVX512)
  else()
    covey_add_kernels(avx2 -mavx2 -mfma -mbmi)
    covey_add_kernels(avx512 -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl -mfma -mbmi)
  endif()
endif()

install(TARGETS _core DESTINATION covey)
