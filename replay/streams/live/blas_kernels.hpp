#pragma once

#include "replay/run/summary.hpp"
#include "simplatform/kernels/blas_work.hpp"
#include "simplatform/kernels/kernel_timer.hpp"

#include <deque>
#include <set>
#include <string>

namespace nodetwin {

/// The kernels that the stand-in for cuBLAS describes, and what their times rest on.
class BlasKernels {
public:
  /// `text` is that of a NameBlasKernel request. The result's name lies in it, and its work lasts as long as this
  /// object.
  Kernel describe(std::string_view text);
  /// Counts a launch of any kernel.
  void add(const Kernel& kernel, const KernelTime& time, const Gpu& gpu);
  void summarise(Summary& summary) const;

private:
  using Names = std::set<std::string, std::less<>>;

  std::deque<BlasWork> works_;
  std::size_t estimated_calls_ = 0;
  double estimated_s_ = 0;
  double unmeasured_s_ = 0;
  Names unmeasured_names_;
  Names assumed_rate_names_;
  Names odd_shape_names_;
};

} // namespace nodetwin
