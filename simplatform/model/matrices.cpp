#include "simplatform/model/matrices.hpp"

#include "simplatform/model/paths.hpp"

namespace nodetwin {

Matrices matrices_of(const Platform& platform, Origin origin) {
  const Paths paths(platform);
  Matrices matrices{Matrix::blank(paths.nodes(), origin), Matrix::blank(paths.nodes(), origin)};
  for (NodeId src = 0; src < paths.nodes().size(); ++src)
    for (NodeId dst = 0; dst < paths.nodes().size(); ++dst)
      if (!paths.hops(src, dst).empty()) {
        matrices.bandwidth_Bps.at(src, dst) = paths.bandwidth_Bps(src, dst);
        matrices.latency_s.at(src, dst) = paths.latency_s(src, dst);
      }
  return matrices;
}

} // namespace nodetwin
