#include "simplatform/engine/copy_list.hpp"
#include "simplatform/formats/folder.hpp"
#include "tests/support/support.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(h800x8_test)

/// The sum of each copy's rate, in GB/s, as nvbandwidth's SUM lines give it.
double total_rate(const Platform& platform, bool upload, bool together) {
  std::vector<Copy> copies;
  for (std::uint32_t gpu = 0; gpu < 8; ++gpu) {
    const std::string device = host_name(HostKind::Cuda, gpu);
    copies.push_back({upload ? "RAM" : device, upload ? device : "RAM", 512 * MiB, MemoryKind::Pinned, gpu});
  }
  double total = 0;
  for (const CopyTimes& times : together ? simulate_copies(platform, copies) : simulate_waited_copies(platform, copies))
    total += 512.0 * MiB / (times.end_s - times.start_s) / 1e9;
  return total;
}

BOOST_AUTO_TEST_CASE(the_checked_in_platform_gives_the_published_totals) {
  Warnings warnings;
  const Platform platform = load_calibration(source_dir() / "platforms/h800x8", warnings).platform;
  for (const auto& [upload, together, published] :
       {std::tuple{true, false, 442.52}, {false, false, 441.05}, {true, true, 441.30}, {false, true, 358.66}}) {
    const double simulated = total_rate(platform, upload, together);
    BOOST_CHECK_CLOSE(simulated, published, 3);
    BOOST_TEST_MESSAGE(simulated << " GB/s against " << published);
  }
}

BOOST_AUTO_TEST_SUITE_END()
