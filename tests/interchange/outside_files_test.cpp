#include "simplatform/analysis/check.hpp"
#include "simplatform/engine/copy_list.hpp"
#include "simplatform/interchange/import.hpp"
#include "tests/support/samples.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(outside_files_test)

Calibration import_and_check(const fs::path& source) {
  Warnings warnings;
  Calibration calibration = import_calibration({source}, "", warnings);
  for (const Finding& finding : check_calibration(calibration))
    BOOST_TEST(!finding.is_error, source << ": " << finding.message);
  return calibration;
}

BOOST_AUTO_TEST_CASE(every_sample_imports_and_passes_check) {
  if (const std::optional<fs::path> data = outside_data()) {
    for (const char* kind : {"hwloc", "nvbandwidth"})
      for (const fs::path& file : fs::directory_iterator(*data / kind))
        BOOST_TEST(!import_and_check(file).platform.hosts_of(HostKind::Cuda).empty());
    for (const fs::path& run : fs::directory_iterator(*data / "runs"))
      if (fs::is_directory(run))
        BOOST_TEST(import_and_check(run).kernels.models.empty() != fs::exists(run / "sampling/codelets"));
  }
}

BOOST_AUTO_TEST_CASE(lone_copies_agree_with_stock_simgrid_on_starpus_own_xml) {
  const std::optional<fs::path> data = outside_data();
  if (!data)
    return;
  for (const fs::path& folder : fs::directory_iterator(*data / "starpu")) {
    if (!fs::is_directory(folder))
      continue;
    const Platform platform = import_and_check(folder).platform;
    std::string command = fmt::format("/usr/bin/python3 '{}/tests/interchange/lone_copies.py' '{}'/bus/*.v4.xml",
                                      source_dir().string(), folder.string());
    std::vector<Copy> copies;
    for (const Route& route : platform.routes)
      if (is_memory_node(host_kind(route.src)) && is_memory_node(host_kind(route.dst))) {
        copies.push_back({route.src, route.dst, 32 * MiB});
        command += fmt::format(" {}:{}", route.src, route.dst);
      }
    const Outcome stock = shell(command);
    const std::vector<Line> lines = split_lines(stock.out);
    BOOST_TEST_REQUIRE(lines.size() == copies.size(), stock.err);
    const std::vector<CopyTimes> ours = simulate_waited_copies(platform, copies);
    double worst = 0;
    for (std::size_t index = 0; index < copies.size(); ++index)
      worst =
          std::max(worst, std::abs((ours[index].end_s - ours[index].start_s) / parse_number(lines[index].text) - 1));
    BOOST_TEST(worst < 0.01);
    BOOST_TEST_MESSAGE(
        fmt::format("{}: {} pairs, at most {:.3f}% apart", folder.filename().string(), copies.size(), worst * 100));
  }
}

BOOST_AUTO_TEST_SUITE_END()
