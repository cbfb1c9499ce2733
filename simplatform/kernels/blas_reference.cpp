#include "simplatform/kernels/blas_reference.hpp"

#include "simplatform/kernels/blas_measurements.hpp"
#include "simplatform/kernels/blas_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>
#include <tuple>

namespace nodetwin {

namespace {

/// The GPU of the shipped measurements, with the rates of its data sheet.
Gpu measured_gpu() {
  Gpu gpu{
      .capability = Capability{hopper_major, 0}, .multiprocessors = 132, .clock_Hz = 1.98e9, .cache_bytes = 60 << 20};
  gpu.achieved_memory.per_s = 4223e9;
  using enum NumberType;
  for (const auto& [type, rate] :
       {std::pair{Fp64, 60e12}, {Fp32, 50.3e12}, {Tf32, 406e12}, {Fp16, 771e12}, {Bf16, 811e12}, {Fp8, 1620e12}})
    gpu.achieved_flops[type].per_s = rate;
  return gpu;
}

/// cuBLAS has separate kernels for each of these, so only calls that agree in all of them are compared.
auto kernels_of(const BlasWork& work) {
  const NumberType type = work.type == NumberType::Bf16 ? NumberType::Fp16 : work.type;
  // Pedantic products of narrow numbers multiply in fp32, but with kernels of their own.
  const bool widens_its_inputs = type == NumberType::Fp32 && work.input_bytes < bytes_of(type);
  return std::tuple{work.routine,     type, work.is_int8, work.is_complex, work.is_gauss, work.sums_in_fp16,
                    widens_its_inputs};
}

/// Calls whose places are near each other tend to get the same kernel. A distance of 1 is as much as a doubled side.
/// The weights are those with which each measured call is best predicted from the others.
using Place = std::array<double, 15>;

/// Kernels go faster on sides that are multiples of 8, and somewhat faster still on multiples of a tile.
double roundness(double side) {
  constexpr int of_a_load = 3;
  constexpr int of_a_tile = 7;
  const int twos = std::countr_zero(static_cast<std::uint64_t>(side));
  return 0.25 * std::min(twos, of_a_load) + 0.2 * std::min(twos, of_a_tile);
}

Place place_of(const BlasWork& work, double modelled_s) {
  // Longer calls are all alike: they go at the GPU's full rate.
  constexpr double long_call_s = 2e-3;
  const auto if_so = [](bool holds, double distance) { return holds ? distance : 0; };
  return {std::log2(work.m),
          std::log2(work.n),
          std::log2(std::max(1.0, work.k)),
          0.75 * std::log2(work.batch) + if_so(work.batch > 1, 0.5),
          std::log2(std::min(modelled_s, long_call_s)),
          roundness(work.m),
          roundness(work.n),
          roundness(work.k),
          4 * std::log2(useful_alignment_of(work)),
          if_so(work.transposes_first, 1.5),
          if_so(work.transposes_second, 1),
          if_so(work.is_on_the_right, 1),
          if_so(work.adds, work.is("gemm") ? 0.4 : 2),
          0.15 * std::log2(work.output_bytes),
          if_so(work.type == NumberType::Bf16, 0.2)};
}

struct PlacedCall {
  Place place{};
  double log_ratio = 0; ///< Of its real time to its modelled one.
  double launches = 0;
};

/// They are modelled when they are first asked for, since a program uses few routines.
const std::vector<PlacedCall>& calls_like(const BlasWork& work) {
  static std::mutex mutex;
  static std::map<decltype(kernels_of(work)), std::vector<PlacedCall>> known;
  const std::scoped_lock lock(mutex);
  const auto [calls, is_new] = known.try_emplace(kernels_of(work));
  if (!is_new)
    return calls->second;
  const Gpu gpu = measured_gpu();
  for (const MeasuredBlasCall& call : shipped_blas_measurements())
    if (kernels_of(call.work) == calls->first) {
      const double modelled_s = model_blas(call.work, gpu).seconds;
      calls->second.push_back({place_of(call.work, modelled_s), std::log(call.seconds / modelled_s), call.launches});
    }
  return calls->second;
}

struct Neighbour {
  double squared_distance = 0;
  const PlacedCall* call = nullptr;

  /// A call that was itself measured counts for nearly everything.
  double weight() const { return std::pow(squared_distance + 0.01, -1.5); }
};

/// The nearest first.
std::vector<Neighbour> nearest_to(const Place& place, const std::vector<PlacedCall>& calls) {
  constexpr std::size_t most_neighbours = 6;
  std::vector<Neighbour> all;
  all.reserve(calls.size());
  for (const PlacedCall& call : calls) {
    double squared_distance = 0;
    for (std::size_t axis = 0; axis < place.size(); ++axis)
      squared_distance += (place[axis] - call.place[axis]) * (place[axis] - call.place[axis]);
    all.push_back({squared_distance, &call});
  }
  std::vector<Neighbour> nearest(std::min(most_neighbours, all.size()));
  std::ranges::partial_sort_copy(all, nearest, {}, &Neighbour::squared_distance, &Neighbour::squared_distance);
  return nearest;
}

template <class Figure>
double weighted_mean(const std::vector<Neighbour>& neighbours, const Figure& figure_of) {
  double sum = 0;
  double weights = 0;
  for (const Neighbour& neighbour : neighbours) {
    sum += neighbour.weight() * figure_of(*neighbour.call);
    weights += neighbour.weight();
  }
  return sum / weights;
}

} // namespace

std::optional<BlasReference> reference_for(const BlasWork& work) {
  constexpr double farthest_near_distance = 5;
  const std::vector<PlacedCall>& calls = calls_like(work);
  if (calls.empty())
    return std::nullopt;
  const Gpu gpu = measured_gpu();
  const double modelled_s = model_blas(as_measured(work), gpu).seconds;
  const std::vector<Neighbour> nearest = nearest_to(place_of(work, modelled_s), calls);
  const double log_ratio = weighted_mean(nearest, [](const PlacedCall& call) { return call.log_ratio; });
  const double variance =
      weighted_mean(nearest, [&](const PlacedCall& call) { return std::pow(call.log_ratio - log_ratio, 2); });
  return BlasReference{.modelled_s = modelled_s,
                       .real_s = modelled_s * std::exp(log_ratio),
                       .clock_Hz = gpu.clock_Hz,
                       .multiprocessors = gpu.multiprocessors,
                       .launches = weighted_mean(nearest, [](const PlacedCall& call) { return call.launches; }),
                       .scatter = std::sqrt(variance),
                       .is_near = std::sqrt(nearest.front().squared_distance) <= farthest_near_distance};
}

} // namespace nodetwin
