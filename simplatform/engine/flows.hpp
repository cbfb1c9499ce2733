#pragma once

#include "simplatform/simgrid/solver.hpp"

#include <limits>
#include <queue>
#include <unordered_map>

namespace nodetwin {

/// The bytes on the wire. Between two changes every flow keeps the rate that SimGrid gave it.
///
/// The flows of one path have one rate, so a count of the bytes that each has been served tells which ends next,
/// however many they are.
class Flows {
public:
  explicit Flows(const Paths& paths) : solver_(paths) {}

  /// The clock must not move before the next call of next_end_s().
  void start(PathId path, std::uint64_t bytes, std::uint32_t tag, double now_s);
  /// When the next flow ends if no other starts; infinite without one.
  double next_end_s(double now_s) {
    if (has_changed_)
      share_links(now_s);
    return next_end_s_;
  }
  /// Removes the flows that end at next_end_s(), and gives their tags in the order in which they started.
  void take_ended(std::vector<std::uint32_t>& tags);

private:
  struct Flow {
    double ends_at_bytes; ///< Of its path's served_bytes.
    std::uint64_t serial;
    std::uint32_t tag;

    bool operator<(const Flow& other) const { return ends_at_bytes > other.ends_at_bytes; }
  };
  struct PathFlows {
    std::priority_queue<Flow> flows{};
    double rate_Bps = 0;
    double served_bytes = 0; ///< At since_s.
    double since_s = 0;

    void serve_until(double time_s);
    double next_end_s() const { return since_s + (flows.top().ends_at_bytes - served_bytes) / rate_Bps; }
  };
  struct HashOfLoads {
    std::size_t operator()(const std::vector<PathLoad>& loads) const;
  };

  void share_links(double now_s);
  const std::vector<double>& current_rates();

  SharingSolver solver_;
  std::vector<PathFlows> paths_;
  std::vector<PathLoad> loads_; ///< The paths with flows, in order.
  /// A run meets the same few loads again and again.
  std::unordered_map<std::vector<PathLoad>, std::vector<double>, HashOfLoads> known_rates_;
  std::size_t rates_kept_ = 0;
  std::vector<Flow> ended_;
  std::uint64_t flows_made_ = 0;
  bool has_changed_ = false;
  double next_end_s_ = std::numeric_limits<double>::infinity();
};

} // namespace nodetwin
