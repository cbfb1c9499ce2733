#include "simplatform/model/roofline.hpp"

#include "simplatform/base/text.hpp"

#include <algorithm>
#include <cmath>

namespace nodetwin {

namespace {

/// How near a family of kernels comes to the limits. Fitted to cuBLAS and cuSOLVER on an H100 and an H200.
struct KernelFamily {
  std::string_view name;    ///< A part of its kernels' names.
  double of_matrix_product; ///< Its rate of operations, relative to a large product's.
  double of_memory;         ///< Its bytes per second, relative to the memory's bandwidth.
  double fixed_s;
  double flops_per_cube; ///< For a tile of order n, its operations over n^3.
  double per_row_s;      ///< Factorisations go row by row, however fast the GPU is.
};

constexpr auto kernel_families = std::to_array<KernelFamily>({
    {"potrf", 1.2, 0.75, 0, 1.0 / 3, 0.31e-6},
    {"getrf", 0.75, 0.75, 0, 2.0 / 3, 0.29e-6},
    {"trsm", 0.87, 0.75, 0, 1, 0.28e-6},
    {"syrk", 0.9, 0.75, 15e-6, 1, 0},
    {"gemm", 1, 0.75, 10e-6, 2, 0},
    {"stencil", 1, 0.6, 5e-6, 1, 0},
    {"scal", 1, 0.37, 4e-6, 1, 0}, // It reads and writes each of its bytes.
    {"", 1, 0.75, 4e-6, 1, 0},
});

/// What a large matrix product reaches of the peak on an H100, by NumberType.
constexpr std::array<double, number_type_names.size()> product_efficiencies{0.82, 0.77, 0.8, 0.76, 0.79, 0.7};

} // namespace

double sustained_flops(const Roofline& roofline, NumberType type) {
  return roofline.peak(type) * product_efficiencies.at(static_cast<std::size_t>(type));
}

std::optional<double> estimate_seconds(const Roofline& roofline, const KernelWork& work) {
  if (roofline.memory_Bps <= 0 || roofline.peak(work.type) <= 0)
    return std::nullopt;
  const std::string name = to_lower(work.kernel);
  const KernelFamily& family = *std::ranges::find_if(
      kernel_families, [&](const KernelFamily& known) { return name.find(known.name) != std::string::npos; });
  const double computing_s = work.flops / (sustained_flops(roofline, work.type) * family.of_matrix_product);
  const double streaming_s = static_cast<double>(work.bytes) / (roofline.memory_Bps * family.of_memory);
  constexpr double wider_rows = 1.2;
  const double rows_s = std::cbrt(work.flops / family.flops_per_cube) * family.per_row_s *
                        (work.type == NumberType::Fp64 ? wider_rows : 1);
  return family.fixed_s + rows_s + std::max(computing_s, streaming_s);
}

NumberType parse_number_type(std::string_view text, const Location& where) {
  for (const auto& [name, type] :
       {std::pair("double", NumberType::Fp64), {"float", NumberType::Fp32}, {"half", NumberType::Fp16}})
    if (equals_ignoring_case(trim(text), name))
      return type;
  for (std::size_t type = 0; type < number_type_names.size(); ++type)
    if (equals_ignoring_case(trim(text), number_type_names.at(type)))
      return static_cast<NumberType>(type);
  throw InputError(where,
                   "type " + quote(text) + " is not float or double, nor one of fp64, fp32, tf32, fp16, bf16 and fp8");
}

} // namespace nodetwin
