#pragma once

#include "covey/kernels/assign.hpp"

/// Rules float64 centres out in float32, at twice the rate.
namespace covey::detail {

/// Float64 centres in float32, as (centre - origin) * scale, and room to score a packet by them.
struct CodedCenters {
  const float* centers;  // each is followed by half its squared length, which is at most 1
  const double* origin;
  double scale;
  float *rows, *scores;  // scratch: a panel of rows, and a panel's width of scores per centre
  Row* ruled_out;        // scratch
  double* gaps;          // scratch: by how much each of those is ruled out
};

struct ScreenKernels {
  /// As AssignKernels::reassign, with the same labels and distances. A centre that is only screened
  /// counts as half measured.
  Index (*reassign)(const Assignment<double>&, const PacketBounds<double>&, Index candidate_count,
                    const CodedCenters&);
};

}  // namespace covey::detail
