#pragma once

#include "simplatform/model/calibration.hpp"

namespace nodetwin {

enum class FigureUnit : std::uint8_t { Number, Bytes, Seconds, BytesPerSecond };

/// A figure that differs between two platforms, or that only one has.
struct Change {
  std::string what{}; ///< Such as "RAM-CUDA0 bandwidth".
  FigureUnit unit = FigureUnit::Number;
  std::optional<double> before{};
  std::optional<double> after{};
  double noise = 0; ///< The largest relative change that two calibrations of one machine may show.
  bool is_real = true;
};

/// Compares what simulation uses: hosts, lone copies, shared links, duplex and kernel times.
/// The noise is twice the combined standard deviation, and at least 3% (10% for small copies).
std::vector<Change> diff_calibrations(const Calibration& before, const Calibration& after);

} // namespace nodetwin
