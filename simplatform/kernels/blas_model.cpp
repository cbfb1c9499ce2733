#include "simplatform/kernels/blas_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <tuple>

/// Unless a comment says otherwise, the constants were fitted to cuBLAS on an H100. Those that count cycles or bytes
/// per cycle are a multiprocessor's, and so carry over to other GPUs. docs/accuracy.md names the measurements.

namespace nodetwin {

namespace {

/// Operands stay in the cache while the working set is under the first part of it, and are gone at the second.
constexpr double all_cached_part = 0.44;
constexpr double none_cached_part = 0.96;
/// The first loads of a kernel wait this much longer when they miss the cache.
constexpr double cold_start_s = 0.5e-6;

/// No platform has a rate for int8, so it follows from the ratios of NVIDIA's data sheets.
double int8_ops_per_s(const Gpu& gpu) {
  constexpr Capability first_with_int8_units{7, 2};
  constexpr Capability blackwell_ultra{10, 3};
  constexpr double terms_of_a_dp4a = 4;
  constexpr double ultra_ratio = 0.15 / 2.25;
  const double fp16_per_s = gpu.achieved_flops[gpu.nearest_type(NumberType::Fp16)].per_s;
  if (gpu.vendor != Vendor::Nvidia || !gpu.capability || !gpu.capability->minor)
    return 2 * fp16_per_s;
  const Capability& own = *gpu.capability;
  if (std::tie(own.major, own.minor) < std::tie(first_with_int8_units.major, first_with_int8_units.minor))
    return terms_of_a_dp4a * gpu.achieved_flops[NumberType::Fp32].per_s;
  return (own == blackwell_ultra ? ultra_ratio : 2) * fp16_per_s;
}

/// What a GPU offers to one piece of work. A figure that the platform lacks is an H100's.
struct BlasDevice {
  BlasDevice(const BlasWork& work, const Gpu& gpu)
      : type(gpu.nearest_type(work.type)), capability(nvidia_capability_of(gpu)),
        multiprocessors(gpu.multiprocessors > 0 ? gpu.multiprocessors : 132), clock_Hz(clock_of(gpu)),
        memory_Bps(gpu.achieved_memory.per_s),
        flops_per_s(work.is_int8 ? int8_ops_per_s(gpu) : gpu.achieved_flops[type].per_s),
        missed(missed_part(work, gpu)) {}

  bool uses_matrix_units() const { return type != NumberType::Fp64 && type != NumberType::Fp32; }
  double cycles_per_s() const { return multiprocessors * clock_Hz; }
  double streaming_s(double bytes, double cached_bytes_per_cycle) const {
    const double cache_Bps = std::max(memory_Bps, cached_bytes_per_cycle * cycles_per_s());
    return bytes * (missed / memory_Bps + (1 - missed) / cache_Bps);
  }

  NumberType type;
  std::optional<Capability> capability; ///< Only NVIDIA's.
  double multiprocessors;
  double clock_Hz;
  double memory_Bps;
  double flops_per_s;
  double missed;
};

/// How cuBLAS's products use one kind of unit.
struct ProductUnits {
  std::span<const double> tile_sides;
  double largest_tile;       ///< In numbers of the result.
  double shortest_long_side; ///< A tile has one side of at least this.
  double start_and_end_s;
  double pace;                 ///< Within a tile, relative to the rate that a whole large product achieves.
  double load_bytes_per_cycle; ///< Into a tile; likewise out of it.
  double store_bytes_per_cycle;
  double least_cycles_per_byte; ///< Of a sum's terms, however small the tile is.
  bool runs_whole_waves;        ///< Otherwise cuBLAS has so many sizes of tile that it fills its last wave.
  double extra_waves;
  double split_blocks; ///< How many blocks for each multiprocessor it makes, at most, by splitting the sums.
  double split_s;      ///< The kernel that then adds up the parts.
  double throttling;   ///< How much slower long kernels are, as the GPU keeps to its power limit.
};

constexpr auto narrow_sides = std::to_array<double>({16, 32, 64, 96, 128, 192, 256});
constexpr auto wide_sides = std::to_array<double>({32, 64, 128, 256});
constexpr ProductUnits fp32_units{.tile_sides = wide_sides,
                                  .largest_tile = 128 * 128,
                                  .shortest_long_side = 32,
                                  .start_and_end_s = 2.7e-6,
                                  .pace = 1.04,
                                  .load_bytes_per_cycle = 10.8,
                                  .store_bytes_per_cycle = 13,
                                  .least_cycles_per_byte = 9,
                                  .runs_whole_waves = true,
                                  .extra_waves = 0.2,
                                  .split_blocks = 2,
                                  .split_s = 6.2e-6,
                                  .throttling = 0};
constexpr ProductUnits fp64_units{.tile_sides = wide_sides,
                                  .largest_tile = 128 * 128,
                                  .shortest_long_side = 32,
                                  .start_and_end_s = 2.7e-6,
                                  .pace = 1,
                                  .load_bytes_per_cycle = 33,
                                  .store_bytes_per_cycle = 18,
                                  .least_cycles_per_byte = 1.45,
                                  .runs_whole_waves = true,
                                  .extra_waves = 0,
                                  .split_blocks = 1,
                                  .split_s = 2.4e-6,
                                  .throttling = 0};

/// The matrix units for TF32 and narrower types, which change with each architecture.
constexpr ProductUnits matrix_units(double fixed_s, double pace, double load_bytes_per_cycle,
                                    double store_bytes_per_cycle, double least_cycles_per_byte, double throttling) {
  return {.tile_sides = narrow_sides,
          .largest_tile = 192 * 192,
          .shortest_long_side = 64,
          .start_and_end_s = fixed_s,
          .pace = pace,
          .load_bytes_per_cycle = load_bytes_per_cycle,
          .store_bytes_per_cycle = store_bytes_per_cycle,
          .least_cycles_per_byte = least_cycles_per_byte,
          .runs_whole_waves = false,
          .extra_waves = 0,
          .split_blocks = 1,
          .split_s = 2.4e-6,
          .throttling = throttling};
}
constexpr ProductUnits ampere_units = matrix_units(3.5e-6, 0.975, 28, 8.5, 3.4, 0); // Fitted on an A100.
constexpr ProductUnits hopper_units = matrix_units(2.45e-6, 1.04, 70, 18, 1.45, 0.15);
constexpr ProductUnits blackwell_units = matrix_units(2.1e-6, 1.10, 97, 48, 1.01, 0.18); // Fitted on a B200.

const ProductUnits& units_for(const BlasDevice& device) {
  if (device.type == NumberType::Fp64)
    return fp64_units;
  if (device.type == NumberType::Fp32)
    return fp32_units;
  if (!device.capability || device.capability->major == hopper_major)
    return hopper_units;
  return device.capability->major == blackwell_major ? blackwell_units : ampere_units;
}

/// Times a product with each tile that cuBLAS might choose, and keeps the fastest.
class TiledProduct {
public:
  TiledProduct(const BlasWork& work, const BlasDevice& device)
      : work_(work), device_(device), units_(units_for(device)),
        is_misaligned_(device.uses_matrix_units() && work.alignment_bytes < BlasWork::full_alignment_bytes),
        is_awkward_(work.is_int8 && (!work.transposes_first || work.transposes_second)) {}

  BusyTime fastest() const {
    BusyTime best{INFINITY};
    for (const double rows : units_.tile_sides)
      for (const double columns : units_.tile_sides) {
        if (!is_offered(rows, columns))
          continue;
        const double tiles = tiles_of(rows, columns);
        for (int parts = 1; parts == 1 || may_split(tiles, parts); parts *= 2)
          best = std::ranges::min(best, time_with(rows, columns, tiles, parts), {}, &BusyTime::seconds);
      }
    constexpr double half_throttled_s = 1e-3;
    best.seconds *= 1 + units_.throttling * best.seconds / (best.seconds + half_throttled_s);
    return best;
  }

private:
  static constexpr double cached_bytes_per_cycle = 14.7;

  bool is_triangle() const { return work_.pattern() == BlasPattern::Triangle; }

  /// Of `k`, in the tiles that it computes.
  double share_of_terms() const { return work_.facts().multiply_adds * (is_triangle() ? 2 : 1); }

  bool is_offered(double rows, double columns) const {
    constexpr double smallest_side_in_triangle = 64;
    constexpr double largest_misaligned_tile = 128 * 128;
    if (is_awkward_)
      return rows == columns && rows * columns == largest_misaligned_tile;
    if (is_triangle() && (rows != columns || rows < smallest_side_in_triangle))
      return false;
    const double largest = is_misaligned_ ? largest_misaligned_tile : units_.largest_tile;
    return rows * columns <= largest && std::max(rows, columns) >= units_.shortest_long_side;
  }

  double tiles_of(double rows, double columns) const {
    const double down = std::ceil(work_.m / rows);
    return work_.batch * down * (is_triangle() ? (down + 1) / 2 : std::ceil(work_.n / columns));
  }

  bool may_split(double tiles, int parts) const {
    constexpr int most_parts = 64;
    constexpr double fewest_terms_in_triangle = 1024;
    if (is_awkward_ || (is_triangle() && work_.k / parts < fewest_terms_in_triangle))
      return false;
    return parts <= most_parts && tiles < device_.multiprocessors &&
           tiles * parts <= units_.split_blocks * device_.multiprocessors;
  }

  /// One term of all the sums of a tile.
  double term_s(double rows, double columns) const {
    // For each byte of alignment. From GPT-2's products with 50,257 columns in bf16.
    constexpr double misaligned_bytes_per_cycle = 4.3;
    double load_bytes_per_cycle = units_.load_bytes_per_cycle;
    if (is_misaligned_ || is_awkward_)
      load_bytes_per_cycle = misaligned_bytes_per_cycle * (is_awkward_ ? 1 : useful_alignment_of(work_));
    const double flops_per_s = units_.pace * device_.flops_per_s / device_.multiprocessors;
    const double flops = work_.flops_per_term() / work_.facts().multiply_adds;
    const double cycles =
        work_.input_bytes * std::max((rows + columns) / load_bytes_per_cycle, units_.least_cycles_per_byte);
    return share_of_terms() * std::max(flops * rows * columns / flops_per_s, cycles / device_.clock_Hz);
  }

  BusyTime time_with(double rows, double columns, double tiles, int parts) const {
    const double filled = tiles * parts / device_.multiprocessors;
    const double waves = std::max(1.0, units_.runs_whole_waves ? std::ceil(filled) : filled) + units_.extra_waves;
    const double store_s = rows * columns * work_.output_bytes / units_.store_bytes_per_cycle / device_.clock_Hz;
    const double tiles_s = waves * (work_.k / parts * term_s(rows, columns) + store_s);
    const double memory_s = device_.streaming_s(work_.bytes, cached_bytes_per_cycle);
    const double working_s = std::cbrt(std::pow(tiles_s, 3) + std::pow(memory_s, 3));
    double seconds = units_.start_and_end_s + device_.missed * cold_start_s + working_s;
    if (parts > 1) {
      const double parts_bytes = parts * work_.m * work_.n * work_.batch * std::max(4.0, work_.output_bytes);
      seconds += units_.split_s + 2 * parts_bytes / (cached_bytes_per_cycle * device_.cycles_per_s());
    }
    return {seconds, std::min(1.0, std::max(filled, memory_s / working_s))};
  }

  const BlasWork& work_;
  const BlasDevice& device_;
  const ProductUnits& units_;
  bool is_misaligned_;
  bool is_awkward_; ///< int8 in any layout but TN. It has one tile, which loads byte by byte, and whole sums.
};

/// A routine that goes once through its operands.
struct StreamingRoutine {
  double start_and_end_s;
  double results_per_cycle; ///< Each result has a thread, and a multiprocessor starts only so many.
};

constexpr StreamingRoutine map_routine{1.3e-6, 1.85};
constexpr StreamingRoutine matrix_vector_routine{3e-6, 0.46};
/// Two kernels like the last, the second of which adds up the sums of the first.
constexpr StreamingRoutine reduction_routine{6e-6, 1};

BusyTime streaming_time(const BlasWork& work, const BlasDevice& device, const StreamingRoutine& routine) {
  constexpr double cached_bytes_per_cycle = 35;
  const double threads_s = work.m * work.n * work.batch / (routine.results_per_cycle * device.cycles_per_s());
  const double memory_s = device.streaming_s(work.bytes, cached_bytes_per_cycle);
  const double working_s = std::max(std::hypot(threads_s, memory_s), work.flops() / device.flops_per_s);
  const double seconds = routine.start_and_end_s + device.missed * cold_start_s + working_s;
  // Others can run while it starts and ends.
  return {seconds, working_s > routine.start_and_end_s ? 1 : working_s / routine.start_and_end_s};
}

/// The rows of a triangle are solved one after another, and products do the rest.
BusyTime solving_time(const BlasWork& work, const BlasDevice& device) {
  constexpr double cycles_per_row = 530;
  constexpr double cycles_per_fp64_row = 580;
  constexpr double pace = 0.8;
  // One vector needs no kernel for each block of rows.
  constexpr double cycles_per_row_of_vector = 130;
  double cycles = device.type == NumberType::Fp64 ? cycles_per_fp64_row : cycles_per_row;
  if (work.pattern() == BlasPattern::VectorSolve)
    cycles = cycles_per_row_of_vector;
  const double rows_s = work.k * cycles / device.clock_Hz;
  const double working_s = std::max(work.flops() / (pace * device.flops_per_s), work.bytes / device.memory_Bps);
  const double seconds = std::max(fp32_units.start_and_end_s, rows_s) + working_s;
  return {seconds, working_s / seconds};
}

} // namespace

double missed_part(const BlasWork& work, const Gpu& gpu) {
  const double cache_bytes = gpu.cache_bytes > 0 ? gpu.cache_bytes : 50 << 20;
  const double filled = work.working_set_bytes / cache_bytes;
  return std::clamp((filled - all_cached_part) / (none_cached_part - all_cached_part), 0.0, 1.0);
}

double useful_alignment_of(const BlasWork& work) {
  constexpr double narrow_load_bytes = 4;
  const bool is_aligned = work.alignment_bytes >= BlasWork::full_alignment_bytes;
  return is_aligned ? work.alignment_bytes : std::min(work.alignment_bytes, narrow_load_bytes);
}

std::optional<Capability> nvidia_capability_of(const Gpu& gpu) {
  return gpu.vendor == Vendor::Nvidia ? gpu.capability : std::nullopt;
}

double clock_of(const Gpu& gpu) {
  constexpr double usual_clock_Hz = 1.98e9;
  return gpu.clock_Hz > 0 ? gpu.clock_Hz : usual_clock_Hz;
}

BusyTime model_blas(const BlasWork& work, const Gpu& gpu) {
  const BlasDevice device(work, gpu);
  switch (work.pattern()) {
  case BlasPattern::Map:
    return streaming_time(work, device, map_routine);
  case BlasPattern::Reduction:
    return streaming_time(work, device, reduction_routine);
  case BlasPattern::MatrixVector:
    return streaming_time(work, device, matrix_vector_routine);
  case BlasPattern::VectorSolve:
  case BlasPattern::Solve:
    return solving_time(work, device);
  default:
    return TiledProduct(work, device).fastest();
  }
}

} // namespace nodetwin
