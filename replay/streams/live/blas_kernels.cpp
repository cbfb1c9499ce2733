#include "replay/streams/live/blas_kernels.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/core.h>

#include <cstring>

namespace nodetwin {

namespace {

constexpr std::size_t most_named_calls = 6;

KernelFamily family_of_pattern(BlasPattern pattern) {
  switch (pattern) {
  case BlasPattern::Map:
    return KernelFamily::ElementWise;
  case BlasPattern::Reduction:
    return KernelFamily::Reduction;
  case BlasPattern::VectorSolve:
  case BlasPattern::Solve:
    return KernelFamily::Factorisation;
  default:
    return KernelFamily::Product;
  }
}

/// A GPU without TF32 really does use fp32.
bool has_assumed_rate(const BlasWork& work, const Gpu& gpu) {
  const bool lacks_the_type = work.type != NumberType::Tf32 && gpu.nearest_type(work.type) != work.type;
  return work.pattern() == BlasPattern::Product && (work.is_int8 ? !runs_measured_kernels(gpu) : lacks_the_type);
}

} // namespace

Kernel BlasKernels::describe(std::string_view text) {
  if (text.size() <= sizeof(BlasWork))
    throw InputError("the stand-in for cuBLAS belongs to another build of nodetwin");
  BlasWork& work = works_.emplace_back();
  std::memcpy(static_cast<void*>(&work), text.data(), sizeof work);
  return {.name = text.substr(sizeof work),
          .family = family_of_pattern(work.pattern()),
          .type = work.type,
          .flops = work.flops(),
          .bytes = work.bytes,
          .blas = &work};
}

void BlasKernels::add(const Kernel& kernel, const KernelTime& time, const Gpu& gpu) {
  if (kernel.blas == nullptr || time.grounds != Grounds::Estimated)
    return;
  ++estimated_calls_;
  estimated_s_ += time.seconds;
  const auto name_in = [&](Names& names) {
    if (!names.contains(kernel.name))
      names.emplace(kernel.name);
  };
  if (has_assumed_rate(*kernel.blas, gpu))
    name_in(assumed_rate_names_);
  if (time.evidence == BlasEvidence::OddShape)
    name_in(odd_shape_names_);
  if (time.evidence != BlasEvidence::None)
    return;
  unmeasured_s_ += time.seconds;
  name_in(unmeasured_names_);
}

void BlasKernels::note_loading(const Kernel& kernel, std::uint16_t process, StepId launch) {
  if (kernel.blas == nullptr || loading_s(*kernel.blas) == 0)
    return;
  const auto [first, is_new] = first_calls_[process].try_emplace({kernel.blas->type, kernel.blas->input_bytes});
  if (is_new)
    first->second = {launch, loading_s(*kernel.blas), std::string(kernel.name)};
}

void BlasKernels::note_graph(std::uint16_t process, StepId launch) {
  if (const auto calls = first_calls_.find(process); calls != first_calls_.end())
    for (auto& [type, first] : calls->second)
      if (first.launch > launch)
        first.launch = no_step;
}

void BlasKernels::note_timer(std::uint16_t process, StepId start, StepId end, double elapsed_s) {
  constexpr double noticeable_part = 0.05;
  if (const auto calls = first_calls_.find(process); calls != first_calls_.end())
    for (const auto& [type, first] : calls->second)
      if (start < first.launch && first.launch < end && first.loading_s > noticeable_part * elapsed_s)
        timed_first_names_.insert(first.name);
}

void BlasKernels::summarise_loading(Summary& summary) const {
  double longest_s = 0;
  for (const auto& [process, calls] : first_calls_) {
    double sum_s = 0;
    for (const auto& [type, first] : calls)
      sum_s += first.loading_s;
    longest_s = std::max(longest_s, sum_s);
  }
  if (longest_s > 0)
    summary.notes.push_back(fmt::format("On a real GPU, cuBLAS's first calls also take about {:.0f} ms to load their "
                                        "code. That is left out, here and in any time that the program takes of them.",
                                        1e3 * longest_s));
  if (!timed_first_names_.empty())
    summary.warnings.push_back(fmt::format(
        "the program times a first call of cuBLAS ({}) without warming it up, so on a real GPU that time is longer",
        list_some({timed_first_names_.begin(), timed_first_names_.end()}, most_named_calls)));
}

void BlasKernels::summarise(Summary& summary) const {
  if (estimated_calls_ > 0)
    summary.notes.push_back(fmt::format("cuBLAS's kernels ({}) are estimated from their sizes and the GPU's achieved "
                                        "rates; --kernel 'cublasNAME=TIME' gives one your own time.",
                                        estimated_calls_));
  summarise_loading(summary);
  const auto warn_of = [&](const Names& names, std::string_view cause) {
    if (!names.empty())
      summary.warnings.push_back(fmt::format("some calls of cuBLAS ({}) {}. Their real time may lie far outside the "
                                             "range; --kernel 'cublasNAME=TIME' gives one your own time",
                                             list_some({names.begin(), names.end()}, most_named_calls), cause));
  };
  warn_of(assumed_rate_names_,
          "are estimated at an assumed rate, since the platform has none for their type of number");
  warn_of(odd_shape_names_, "have a shape unlike any that was measured on this kind of GPU");
  if (!unmeasured_names_.empty())
    summary.notes.push_back(
        fmt::format("{} of cuBLAS's time is in kinds of call ({}) that were never measured, which widens the range.",
                    format_percent(unmeasured_s_, estimated_s_),
                    list_some({unmeasured_names_.begin(), unmeasured_names_.end()}, most_named_calls)));
}

} // namespace nodetwin
