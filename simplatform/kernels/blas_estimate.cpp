#include "simplatform/kernels/blas_estimate.hpp"

#include "simplatform/kernels/blas_measurements.hpp"
#include "simplatform/kernels/blas_model.hpp"
#include "simplatform/kernels/blas_reference.hpp"

#include <algorithm>
#include <cmath>

namespace nodetwin {

namespace {

/// How far the true time may be, as a logarithm. With a reference's scatter, the first holds four in five of the calls
/// that `./run bench cublas` judges. So does the second on its architectures. The others are our judgement.
constexpr double doubt_of_measured_kernels = 0.08;
constexpr double doubt_of_fitted_matrix_units = 0.16;
constexpr double doubt_of_other_architecture = 0.32;
constexpr double doubt_without_similar_calls = 0.3;
constexpr double doubt_of_estimated_rate = 0.12;

/// The calls were measured in short bursts. Large products are 4% faster than that on zeros, and 12% slower in a long
/// run on random numbers.
constexpr double cost_of_the_power_limit = 0.04;
constexpr double doubt_of_the_power_limit = 0.08;

/// Each architecture has its own kernels for products. The other routines share theirs, or most of them.
bool is_corrected(const BlasWork& work, const Gpu& gpu) {
  return work.is("gemm") ? runs_measured_kernels(gpu) : nvidia_capability_of(gpu).has_value();
}

/// The calls were measured with their operands in the cache. For a product whose operands are not, a small correction
/// is worse than none.
double ratio_for(const BlasWork& work, const BlasReference& reference, const Gpu& gpu) {
  constexpr double largest_small_correction = 0.25;
  const double log_ratio = std::log(reference.real_s / reference.modelled_s);
  const double coldness = work.is("gemm") ? missed_part(work, gpu) - missed_part(as_measured(work), gpu) : 0;
  const double ignored = std::max(0.0, coldness) * largest_small_correction;
  return std::exp(log_ratio - std::clamp(log_ratio, -ignored, ignored));
}

/// How much longer the losses of real kernels last on this GPU. They go by its clock, and by its multiprocessors too
/// where the call has blocks for all of them.
double slowness_of(const BlasWork& work, const BusyTime& modelled, const BlasReference& reference, const Gpu& gpu) {
  const bool has_tiles_or_rows = work.multiplies_matrices() || work.pattern() == BlasPattern::Map;
  const bool fills_the_gpu = work.batch >= reference.multiprocessors || (has_tiles_or_rows && modelled.room >= 1);
  const double fewer = fills_the_gpu && gpu.multiprocessors > 0 ? reference.multiprocessors / gpu.multiprocessors : 1;
  return fewer * reference.clock_Hz / clock_of(gpu);
}

/// What real kernels lose overlaps in part with any longer time that the model gives here, for a slower memory or a
/// colder cache.
double corrected_s(const BlasWork& work, const BusyTime& modelled, const BlasReference& reference, const Gpu& gpu) {
  const double ratio = ratio_for(work, reference, gpu);
  const double scaled_s = reference.modelled_s * slowness_of(work, modelled, reference, gpu);
  const double affected_s = ratio < 1 ? std::min(scaled_s, modelled.seconds) : scaled_s;
  return std::sqrt(modelled.seconds * modelled.seconds + (ratio * ratio - 1) * affected_s * affected_s);
}

BlasEvidence evidence_of(const BlasWork& work, const BlasReference& reference, const Gpu& gpu) {
  constexpr double largest_usual_ratio = 2;
  constexpr double most_bytes_without_increments = 1.6;
  // A shorter kernel is mostly its start and its end, whatever its shape.
  constexpr double short_kernel_s = 20e-6;
  const double ratio = reference.real_s / reference.modelled_s;
  const bool is_modelled_badly = !is_corrected(work, gpu) && std::max(ratio, 1 / ratio) > largest_usual_ratio;
  const double more_bytes = work.bytes / as_measured(work).bytes;
  const bool has_increments = !work.multiplies_matrices() && more_bytes > most_bytes_without_increments;
  const bool is_short = std::max(reference.real_s, reference.modelled_s) * more_bytes <= short_kernel_s;
  const bool is_odd = !reference.is_near || is_modelled_badly || has_increments;
  return is_odd && !is_short ? BlasEvidence::OddShape : BlasEvidence::SimilarCalls;
}

/// From 0 to 1: how near the call brings the GPU to its power limit. Plain fp32 does not reach that.
double strain_of(const BlasWork& work, double seconds, const Gpu& gpu) {
  constexpr double harmless_use = 0.5;
  constexpr double full_use = 0.8;
  const NumberType type = gpu.nearest_type(work.type);
  const double flops_per_s = (work.is_int8 ? 2 : 1) * gpu.achieved_flops[type].per_s;
  if (type == NumberType::Fp32 || !work.multiplies_matrices())
    return 0;
  return std::clamp((work.flops() / flops_per_s / seconds - harmless_use) / (full_use - harmless_use), 0.0, 1.0);
}

double doubt_of_architecture(const BlasWork& work, const Gpu& gpu) {
  if (runs_measured_kernels(gpu))
    return doubt_of_measured_kernels;
  const Capability capability = nvidia_capability_of(gpu).value_or(Capability{});
  const bool has_fitted_units = capability.major == blackwell_major || capability.agrees_with({ampere_major, 0});
  const bool is_aligned = work.alignment_bytes == BlasWork::full_alignment_bytes;
  const bool uses_them = work.is("gemm") && bytes_of(gpu.nearest_type(work.type)) == 2 && !work.is_int8 && is_aligned;
  return has_fitted_units && uses_them ? doubt_of_fitted_matrix_units : doubt_of_other_architecture;
}

double doubt_of_rate(const BlasWork& work, const Gpu& gpu) {
  const AchievedRate& rate =
      work.multiplies_matrices() ? gpu.achieved_flops[gpu.nearest_type(work.type)] : gpu.achieved_memory;
  return rate.origin == Origin::Estimated ? doubt_of_estimated_rate : 0;
}

} // namespace

bool runs_measured_kernels(const Gpu& gpu) {
  return nvidia_capability_of(gpu).value_or(Capability{}).major == hopper_major;
}

BlasTime estimate_blas(const BlasWork& work, const Gpu& gpu) {
  const BusyTime modelled = model_blas(work, gpu);
  BlasTime time{.seconds = modelled.seconds, .room = modelled.room};
  double doubt = std::hypot(doubt_of_architecture(work, gpu), doubt_of_rate(work, gpu));
  if (const std::optional<BlasReference> reference = reference_for(work)) {
    time.evidence = evidence_of(work, *reference, gpu);
    if (is_corrected(work, gpu)) {
      time.seconds = corrected_s(work, modelled, *reference, gpu);
      time.launches = reference->launches;
      const double strain = strain_of(work, time.seconds, gpu);
      time.seconds *= 1 + strain * cost_of_the_power_limit;
      doubt = std::hypot(doubt, reference->scatter, strain * doubt_of_the_power_limit);
    }
  }
  if (time.evidence != BlasEvidence::SimilarCalls)
    doubt = std::hypot(doubt, doubt_without_similar_calls);
  time.range = {time.seconds / std::exp(doubt), time.seconds * std::exp(doubt)};
  return time;
}

double library_launches(const BlasWork& work) {
  // From the smallest calls on three hosts. Most of it goes into choosing among kernels.
  if (work.is("gemm") || work.is("syr2k"))
    return 1.65;
  if (work.is("gemv"))
    return 1.1;
  return work.multiplies_matrices() ? 0.3 : 0.1;
}

double loading_s(const BlasWork& work) {
  // From fresh processes on an H200. The other routines load in a millisecond or so.
  if (!work.multiplies_matrices() && !work.is("gemv"))
    return 0;
  if (work.input_bytes <= 1)
    return 6e-3;
  if (work.input_bytes == 2)
    return 80e-3;
  return work.type == NumberType::Fp64 ? 40e-3 : 65e-3;
}

} // namespace nodetwin
