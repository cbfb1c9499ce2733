#pragma once

#include "simplatform/base/error.hpp"
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace nodetwin {

enum class NumberType : std::uint8_t { Fp64, Fp32, Tf32, Fp16, Bf16, Fp8 };
inline constexpr std::array<std::string_view, 6> number_type_names{"fp64", "fp32", "tf32", "fp16", "bf16", "fp8"};
inline constexpr std::array<std::uint64_t, 6> number_type_bytes{8, 4, 4, 2, 2, 1};

/// A GPU's nominal limits, from its data sheet.
struct Roofline {
  std::array<double, number_type_names.size()> peak_flops{}; ///< By NumberType; 0 for a type that it lacks.
  double memory_Bps = 0;                                     ///< 0 for a host without a roofline.

  double peak(NumberType type) const { return peak_flops.at(static_cast<std::size_t>(type)); }
};

struct KernelWork {
  std::string_view kernel{};
  double flops = 0;
  std::uint64_t bytes = 0;
  NumberType type = NumberType::Fp32;
};

/// What a large matrix product reaches.
double sustained_flops(const Roofline& roofline, NumberType type);

/// The time of a kernel that nobody has measured; nothing without a roofline for its type.
std::optional<double> estimate_seconds(const Roofline& roofline, const KernelWork& work);

inline constexpr std::string_view roofline_error_text =
    "on an H100 and an H200 gemm and Cholesky on large tiles were within 4%, and other GPUs have not been checked";

/// Also takes "double", "float" and "half".
NumberType parse_number_type(std::string_view text, const Location& where);

} // namespace nodetwin
