#pragma once

#include "simplatform/base/text.hpp"
#include "simplatform/model/calibration.hpp"
#include <map>

/// The output of NVIDIA's nvbandwidth.
namespace nodetwin {

/// In bytes per second; nothing where no copy ran.
struct NvbandwidthTable {
  Location where{};
  std::vector<std::vector<std::optional<double>>> rows{};
};

/// Each table has a column for each GPU. Between GPUs, it also has a row for each: the copy's source.
struct NvbandwidthReport {
  std::string file{};
  std::vector<std::string> models{};               ///< By GPU; empty where the output names none.
  std::map<std::string, NvbandwidthTable> tests{}; ///< The copy-engine tests that ran, by name.
};

/// Reads text or JSON. Tests that were skipped or failed, and kernel-driven ones (_sm), are left out.
NvbandwidthReport read_nvbandwidth(const Text& text, Warnings& warnings);

} // namespace nodetwin
