#pragma once

#include "simplatform/base/text.hpp"
#include "simplatform/model/calibration.hpp"

/// The output of NVIDIA's nvbandwidth.
namespace nodetwin {

/// A test's first table, in bytes per second; nothing where it says N/A.
struct NvbandwidthTable {
  Location where{};
  std::vector<std::vector<std::optional<double>>> rows{};
};

struct NvbandwidthReport {
  std::string file{};
  std::vector<std::string> models{};               ///< By GPU.
  std::map<std::string, NvbandwidthTable> tests{}; ///< The copy-engine tests that ran, by name.
};

/// Reads text or JSON. Tests that were skipped or failed, and kernel-driven ones (_sm), are left out.
NvbandwidthReport read_nvbandwidth(const Text& text, Warnings& warnings);

/// Turns the report into experiments and fits them, as the calibrator does with its own.
Calibration import_nvbandwidth(const Text& text, Warnings& warnings);

} // namespace nodetwin
