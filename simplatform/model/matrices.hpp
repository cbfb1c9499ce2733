#pragma once

#include "simplatform/model/platform.hpp"

namespace nodetwin {

/// One figure for each ordered pair of memory nodes. Row = source.
struct Matrix {
  std::vector<std::string> nodes{};
  std::vector<std::optional<double>> cells{}; ///< Row by row; nothing where there is no figure.
  Origin origin = Origin::Measured;

  static Matrix blank(const std::vector<std::string>& nodes, Origin origin) {
    return {nodes, std::vector<std::optional<double>>(nodes.size() * nodes.size()), origin};
  }
  std::optional<double>& at(std::size_t src, std::size_t dst) { return cells.at(src * nodes.size() + dst); }
  const std::optional<double>& at(std::size_t src, std::size_t dst) const { return cells.at(src * nodes.size() + dst); }
  /// The same figures over other nodes; one that this matrix lacks has none.
  Matrix over(const std::vector<std::string>& wanted) const;
  /// Takes each figure that `other` has for these nodes.
  void overlay(const Matrix& other);
};

/// A large pinned copy takes latency + size / bandwidth: the latency is not inside the bandwidth.
struct Matrices {
  Matrix bandwidth_Bps{};
  Matrix latency_s{};
};

/// What the platform's routes give for lone copies, staged ones included.
Matrices matrices_of(const Platform& platform, Origin origin);

/// Where a device is best driven from, best first.
struct Affinity {
  std::string device{};
  std::vector<std::string> ram_nodes{};
  std::vector<std::string> cores{}; ///< Host names: CPU0...
};

/// What the hosts' `near` fields say: for each device its own RAM node and that node's cores, then the others.
std::vector<Affinity> affinity_of(const Platform& platform);

} // namespace nodetwin
