#pragma once

#include "simplatform/model/calibration.hpp"
#include "simplatform/sheets/data_sheets.hpp"

namespace nodetwin {

/// What `nodetwin compose` is asked for. What is not given follows the data sheet, or the platform that it starts from.
struct Recipe {
  const DataSheet* gpu = nullptr;
  std::optional<std::size_t> count{};
  std::optional<std::size_t> sockets{};
  std::optional<std::size_t> cores{};
  std::optional<std::size_t> pcie_generation{};
  std::optional<std::size_t> gpus_per_switch{};
  std::optional<Fabric> fabric{};

  std::optional<std::size_t> machines{};
  std::optional<double> network_Bps{}; ///< Nominal, of one adapter.
  std::optional<std::size_t> adapters{};
  std::optional<std::size_t> leaf_machines{};
  std::optional<double> oversubscription{};
};

/// `base` may be null if the recipe names a GPU. Adds to `notes` what it had to assume. Throws InputError.
Calibration compose(const Recipe& recipe, const Calibration* base, Warnings& notes);

/// Says how far to trust a platform that was composed, for every result on it. Empty for any other.
Warnings composed_warnings(const Platform& platform);
void mark_composed(Platform& platform, const std::string& from);

} // namespace nodetwin
