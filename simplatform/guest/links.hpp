#pragma once

#include "simplatform/model/paths.hpp"
#include "simplatform/simgrid/versions.hpp"
#include <unordered_map>

namespace nodetwin {

/// A platform's links in a SimGrid zone. Each slows while its opposite carries bytes.
class DuplexLinks {
public:
  /// Makes the first machine's links. The others of a cluster are made by route(), which needs the zone unsealed.
  DuplexLinks(const Platform& platform, const Paths& paths, sg::s4u::NetZone* zone);
  DuplexLinks(const DuplexLinks&) = delete;
  DuplexLinks& operator=(const DuplexLinks&) = delete;

  sg::s4u::Link* at(LinkId id) const { return links_.at(id).link; }
  std::vector<sg::s4u::LinkInRoute> route(const Path& path);

  /// `change` is 1 when a flow starts to move bytes, -1 when it ends.
  void count_flow(const Path& path, int change);

private:
  struct LinkState {
    sg::s4u::Link* link = nullptr;
    double alone_Bps = 0;
    double duplex = 1;
    LinkState* opposite = nullptr;
    std::vector<LinkState*> slows{};
    int flows = 0;
    bool slowed = false;

    void set_slowed(bool wanted);
    void update_bandwidth();
  };

  LinkState& made(LinkId id);

  const Paths& paths_;
  sg::s4u::NetZone* zone_;
  std::vector<std::pair<std::string, double>> listed_; ///< By Paths::listed_link(): name and latency.
  std::unordered_map<LinkId, LinkState> links_;
};

} // namespace nodetwin
