#pragma once

#include "replay/run/summary.hpp"
#include "replay/streams/runtime/calls.hpp"
#include "simplatform/kernels/blas_work.hpp"
#include "simplatform/kernels/kernel_timer.hpp"

#include <deque>
#include <map>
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
  /// Notes a process's first calls. The time in which they would load their code is left out, like the driver's start.
  void note_loading(const Kernel& kernel, std::uint16_t process, StepId launch);
  /// The first calls that follow this step came in a graph, so they loaded their code when they were captured.
  void note_graph(std::uint16_t process, StepId launch);
  /// The process has asked for the time between two events.
  void note_timer(std::uint16_t process, StepId start, StepId end, double elapsed_s);
  void summarise(Summary& summary) const;

private:
  using Names = std::set<std::string, std::less<>>;

  struct FirstCall {
    StepId launch = no_step;
    double loading_s = 0;
    std::string name{};
  };

  void summarise_loading(Summary& summary) const;

  std::deque<BlasWork> works_;
  std::map<std::uint16_t, std::map<std::pair<NumberType, double>, FirstCall>>
      first_calls_; ///< By process, then by type and its bytes.
  Names timed_first_names_;
  std::size_t estimated_calls_ = 0;
  double estimated_s_ = 0;
  double unmeasured_s_ = 0;
  Names unmeasured_names_;
  Names assumed_rate_names_;
  Names odd_shape_names_;
};

} // namespace nodetwin
