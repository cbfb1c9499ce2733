#include "replay/study/copy_slowness.hpp"

#include "replay/tasks/graph/statistics.hpp"
#include "simplatform/model/paths.hpp"

#include <algorithm>

namespace nodetwin {

double copy_slowness_s(const std::vector<TraceCopy>& copies, const Recording& recording, const Platform& platform) {
  // In a small copy, the time that the driver takes to see its end would count for much.
  std::uint64_t least_bytes = 1U << 19U;
  for (const TraceCopy& copy : copies)
    least_bytes = std::max(least_bytes, copy.bytes / 4);

  const Paths paths(platform);
  const std::vector<const Host*> gpus = platform.gpus();
  const std::uint32_t first_device = recording.first_device_node;
  std::vector<double> extras_s;
  for (const TraceCopy& copy : copies) {
    const bool is_upload = copy.dst >= first_device;
    const bool leaves_a_device = copy.src >= first_device;
    const std::size_t device = std::max(copy.src, copy.dst) - first_device;
    if (is_upload == leaves_a_device || device >= gpus.size() || copy.bytes < least_bytes)
      continue;
    const NodeId gpu = paths.node(gpus[device]->name);
    const NodeId ram = paths.nearest_ram(gpu);
    const double plain_s = paths.seconds(is_upload ? ram : gpu, is_upload ? gpu : ram, copy.bytes, MemoryKind::Pinned);
    extras_s.push_back((copy.end_s - copy.start_s - plain_s) / (static_cast<double>(copy.bytes) / 1e9));
  }
  return std::max(0.0, median_of(extras_s));
}

} // namespace nodetwin
