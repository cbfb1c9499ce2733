#pragma once

#include "simplatform/model/paths.hpp"
#include "simplatform/simgrid/versions.hpp"

namespace nodetwin {

/// A platform's links in a SimGrid zone, without their latencies. Each slows while its opposite carries bytes.
class DuplexLinks {
public:
  DuplexLinks(const Platform& platform, sg::s4u::NetZone* zone);
  DuplexLinks(const DuplexLinks&) = delete;
  DuplexLinks& operator=(const DuplexLinks&) = delete;

  sg::s4u::Link* at(std::size_t id) const { return links_[id].link; }
  std::vector<sg::s4u::LinkInRoute> route(const Path& path) const;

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

  std::vector<LinkState> links_;
};

} // namespace nodetwin
