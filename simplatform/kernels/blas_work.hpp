#pragma once

#include "simplatform/model/number_type.hpp"

#include <array>
#include <compare>
#include <string_view>

namespace nodetwin {

/// How a BLAS routine keeps a GPU busy. `m` and `n` are the sides of what it writes, and `k` is what it sums over.
enum class BlasPattern : std::uint8_t {
  Map,          ///< Each number of the result comes from one number of each operand, as in axpy.
  Reduction,    ///< One number comes from `k`, as in dot.
  MatrixVector, ///< `m` numbers come from `k` each.
  VectorSolve,  ///< `m` unknowns, one after another.
  Product,
  Triangle, ///< One half of a square product, as in syrk.
  Solve,    ///< A triangle of order `k`, and right-hand sides of `m` by `n`.
};

/// What a routine does, whatever its sizes and its type of numbers.
struct BlasRoutine {
  std::string_view name;
  BlasPattern pattern;
  double multiply_adds; ///< For each of `m` by `n` by `k` terms.
  /// How many times it goes through operands of `m` by `k` and of `k` by `n`, and through its result.
  double first_passes;
  double second_passes;
  double result_passes;
  double result_copies; ///< The room in the cache for those passes, in results.
};

/// The Hermitian forms count as the symmetric ones, and iamin as iamax.
inline constexpr auto blas_routines = std::to_array<BlasRoutine>({
    {"axpy", BlasPattern::Map, 1, 1, 0, 2, 1},
    {"scal", BlasPattern::Map, 0.5, 0, 0, 2, 1},
    {"copy", BlasPattern::Map, 0, 1, 0, 1, 1},
    {"swap", BlasPattern::Map, 0, 2, 0, 2, 1},
    {"rot", BlasPattern::Map, 3, 2, 0, 2, 1},
    {"dot", BlasPattern::Reduction, 1, 1, 1, 0, 0},
    {"nrm2", BlasPattern::Reduction, 1, 1, 0, 0, 0},
    {"asum", BlasPattern::Reduction, 1, 1, 0, 0, 0},
    {"iamax", BlasPattern::Reduction, 1, 1, 0, 0, 0},
    {"gemv", BlasPattern::MatrixVector, 1, 1, 1, 1, 1},
    {"symv", BlasPattern::MatrixVector, 1, 0.5, 1, 1, 1},
    {"trmv", BlasPattern::MatrixVector, 0.5, 0.5, 0, 2, 1},
    {"trsv", BlasPattern::VectorSolve, 0.5, 0.5, 0, 2, 1},
    {"ger", BlasPattern::Map, 1, 1, 1, 2, 1},
    {"syr", BlasPattern::Map, 0.5, 1, 1, 1, 0.5},
    {"syr2", BlasPattern::Map, 1, 1, 1, 1, 0.5},
    {"geam", BlasPattern::Map, 1, 0, 0, 2, 2},
    {"dgmm", BlasPattern::Map, 0.5, 1, 0, 2, 2},
    {"gemm", BlasPattern::Product, 1, 1, 1, 1, 1},
    {"syrk", BlasPattern::Triangle, 0.5, 1, 0, 1, 0.5},
    {"syr2k", BlasPattern::Triangle, 1, 1, 1, 1, 0.5},
    {"symm", BlasPattern::Product, 1, 0.75, 0.75, 1, 1},
    {"trmm", BlasPattern::Product, 0.5, 0.75, 0.75, 1, 1},
    {"trsm", BlasPattern::Solve, 0.5, 0.25, 0.25, 2, 1},
});

/// Its place in blas_routines, or their count if there is none of that name.
constexpr std::uint8_t blas_routine_named(std::string_view name) {
  std::uint8_t index = 0;
  while (index < blas_routines.size() && blas_routines.at(index).name != name)
    ++index;
  return index;
}

/// What the arguments of a BLAS call say of its work. The stand-in for cuBLAS sends it as bytes.
struct BlasWork {
  /// Matrix units load at their full rate from rows that start at multiples of this.
  static constexpr double full_alignment_bytes = 16;

  std::uint8_t routine = blas_routine_named("gemm");
  NumberType type = NumberType::Fp32; ///< What it multiplies in.
  bool is_int8 = false;               ///< Its rate follows from that for `type`, by the GPU's generation.
  bool is_complex = false;
  bool is_gauss = false; ///< Three real products make a complex one, and not four.
  bool sums_in_fp16 = false;
  bool transposes_first = false; ///< A triangular or a symmetric matrix counts as the first on either side.
  bool transposes_second = false;
  bool is_on_the_right = false;
  bool adds = false; ///< Of gemm and geam: beta is not 0.
  double m = 1;
  double n = 1;
  double k = 1;
  double batch = 1;
  double input_bytes = 4; ///< Of one number; likewise the next.
  double output_bytes = 4;
  double alignment_bytes = full_alignment_bytes; ///< Of gemm's columns.
  double bytes = 0;                              ///< All that it must read and write.
  /// Its operands, and all others that were used since their last use. A cache of this size would still hold them.
  double working_set_bytes = 0;

  const BlasRoutine& facts() const { return blas_routines.at(routine); }
  BlasPattern pattern() const { return facts().pattern; }
  bool multiplies_matrices() const {
    return pattern() == BlasPattern::Product || pattern() == BlasPattern::Triangle || pattern() == BlasPattern::Solve;
  }
  bool is(std::string_view name) const { return facts().name == name; }
  double flops_per_term() const {
    const double real_products = is_gauss ? 3 : 4;
    return 2 * facts().multiply_adds * (is_complex ? real_products : 1);
  }
  double flops() const { return flops_per_term() * m * n * k * batch; }
  // NOLINTNEXTLINE(modernize-use-nullptr): the comparison with 0 is the compiler's own.
  std::partial_ordering operator<=>(const BlasWork& other) const = default;
};

} // namespace nodetwin
