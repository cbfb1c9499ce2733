#include "simplatform/formats/platform_xml.hpp"
#include "simplatform/interchange/starpu_bus.hpp"
#include "tests/support/samples.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(starpu_client_test)

BOOST_AUTO_TEST_CASE(starpu_shows_our_figures_without_calibrating) {
  const Scratch scratch;
  const auto display = [&](const std::string& folder) {
    return shell(fmt::format("STARPU_PERF_MODEL_DIR='{}' STARPU_HOSTNAME=h STARPU_OPENCL_ON_CPUS=1 POCL_CACHE_DIR='{}' "
                             "starpu_machine_display",
                             scratch / folder, scratch / "pocl"));
  };
  // StarPU accepts only files that count the hardware as it does.
  const Outcome own = display("own");
  if (own.code == 127) {
    BOOST_TEST_MESSAGE("SKIPPED: starpu_machine_display is not installed");
    return;
  }
  const StarpuLayout layout = read_starpu_config(read_text(scratch / "own/bus/h.config"));
  BOOST_TEST_REQUIRE(layout.opencl > 0U, "StarPU sees no OpenCL device; install PoCL");
  const std::vector<std::string> nodes = layout.nodes();
  Platform platform = round_platform(layout.cores, 0);
  for (const std::string& src : nodes) {
    if (src != "RAM")
      platform.hosts.push_back({.name = src});
    for (const std::string& dst : nodes)
      if (const bool up = src == "RAM"; src != dst) {
        platform.links.push_back({src + "-" + dst, up ? 1234e6 : 4321e6, up ? 77e-6 : 88e-6});
        platform.routes.push_back({src, dst, {src + "-" + dst}});
      }
  }
  const std::string xml = scratch.write("p.xml", write_platform_xml(platform));
  BOOST_TEST_REQUIRE(
      shell(fmt::format("nodetwin export '{}' --to starpu --host h -o '{}'", xml, scratch / "ours")).code == 0);
  const std::string exported = read_text(scratch / "ours/bus/h.bandwidth").content;

  const Outcome shown = display("ours");
  BOOST_TEST(shown.code == 0);
  BOOST_TEST(!contains(shown.err, "alibrating"), shown.err);
  for (const char* figure : {"\t1234\t", "\t4321\t", "\t77\t", "\t88\t"})
    BOOST_TEST(contains(shown.out, figure), shown.out);
  BOOST_TEST(read_text(scratch / "ours/bus/h.bandwidth").content == exported);
}

BOOST_AUTO_TEST_SUITE_END()
