#pragma once

#include "simplatform/base/text.hpp"
#include "simplatform/model/platform.hpp"

namespace nodetwin {

enum class Fabric : std::uint8_t { None, Pairs, Mesh, Switch };
inline constexpr std::array<std::string_view, 4> fabric_names{"none", "pairs", "mesh", "switch"};

/// A GPU's nominal figures. Rates are one way.
struct DataSheet {
  std::string id{}; ///< Such as h100-sxm.
  std::string name{};
  std::vector<std::string> patterns{}; ///< Of the names that drivers give it.
  int generation = 0;                  ///< NVIDIA's compute capability, without its minor number.
  std::uint64_t memory_bytes = 0;
  double multiprocessors = 0;
  Roofline roofline{};
  double host_link_Bps = 0;
  Fabric fabric = Fabric::None; ///< The one that it usually comes with.
  double fabric_Bps = 0;        ///< All its peer links together.
  bool has_pcie_peers = true;
};

/// What real machines reach, as parts of the nominal rates; and the figures that no sheet gives.
struct Efficiencies {
  double host_link = 0;
  double host_duplex = 0;
  double fabric = 0;
  double network = 0;
  double inner_copy = 0; ///< Of the memory's bandwidth, which a copy uses twice.
  double usable_memory = 0;
  double host_latency_s = 0;
  double peer_latency_s = 0;
  double network_latency_s = 0;
  double pageable_Bps = 0;
  double socket_Bps = 0;
  double between_sockets_Bps = 0;
};

struct DataSheets {
  std::vector<DataSheet> gpus{};
  Efficiencies efficiencies{};

  /// Throws an InputError that lists the known ones.
  const DataSheet& named(std::string_view id) const;
  /// For a driver's name of a GPU; null if none matches.
  const DataSheet* matching(const std::string& model) const;
};

/// Adds a file's sheets before those already there, and takes the efficiencies that it gives.
void read_data_sheets(Text text, DataSheets& sheets);
/// Those of each data-sheets.json in the folders where platforms are looked for; the first folder wins.
const DataSheets& data_sheets();

bool is_same_gpu(const std::string& model, const std::string& other);
/// Gives a GPU the sheet's roofline, and its memory and multiprocessors where those are unknown.
void describe_from_sheet(const DataSheet& sheet, Host& gpu);
/// One way, for 16 lanes.
double pcie_Bps(std::size_t generation);

} // namespace nodetwin
