#pragma once

#include "simplatform/kernels/blas_work.hpp"

#include <optional>

namespace nodetwin {

/// What real calls on an H200 say of a call like them.
struct BlasReference {
  double modelled_s = 0; ///< What model_blas() gives on that GPU, for these sizes and operands that the cache may keep.
  double real_s = 0;
  double clock_Hz = 0;
  double multiprocessors = 0;
  double launches = 1; ///< The kernels and memsets that the call makes.
  double scatter = 0;  ///< How far the nearest calls disagree on real_s, as a logarithm.
  bool is_near = true; ///< Otherwise no call with sizes like these was measured.
};

/// Nothing if the routine was not measured in that type of number.
std::optional<BlasReference> reference_for(const BlasWork& work);

} // namespace nodetwin
