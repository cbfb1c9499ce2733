#pragma once

#include "calibrator/machine/machine.hpp"

#include <functional>

/// A machine whose figures only the test knows. Its clock is virtual, so a calibration takes no real bus time.
namespace nodetwin::testing {

struct TruePath {
  double latency_s = 0;
  double bandwidth_Bps = 0;
  double duplex = 1;
};

struct TrueLink {
  double capacity_Bps = 0;
  /// Of two node numbers: RAM nodes first, then GPUs.
  std::function<bool(std::size_t src, std::size_t dst)> carries{};
};

struct TrueGpu {
  std::size_t near = 0;
  std::vector<std::string> bridges{}; ///< As the topology shows them.
  std::string name{};                 ///< CUDA and its number, if empty.
  std::string pci{};
};

struct Truth {
  std::vector<std::size_t> cores{}; ///< Of each RAM node.
  std::vector<TrueGpu> gpus{};
  std::function<TruePath(std::size_t src, std::size_t dst)> path{};
  std::vector<TrueLink> links{};
  bool peer_access = true;
  std::optional<std::size_t> pins_on{}; ///< The RAM node that the driver picks for pinned memory, as ROCm does.
  bool queues = true;                   ///< Otherwise copies of one direction share the path evenly.
  std::uint64_t gpu_bytes = std::uint64_t{16} << 30U;
  double link_Bps = 0;
  double pageable_slowdown = 3;
  double noise = 0.005;       ///< Relative deviation of each copy.
  double outliers = 0.002;    ///< The part of the copies that take 500 times longer.
  double clock_faults = 0;    ///< The part of the readings at which the clock is set back by a second.
  double kernel_flops = 1e12; ///< Of every GPU, for every kernel's order cubed.
};

/// What the calibrator did to the machine.
struct Footprint {
  std::uint64_t ram_bytes = 0;
  std::uint64_t largest_gpu_bytes = 0;
  bool bound = false;
};

Machine make_double(const Truth& truth, const std::shared_ptr<Footprint>& footprint = std::make_shared<Footprint>());

} // namespace nodetwin::testing
