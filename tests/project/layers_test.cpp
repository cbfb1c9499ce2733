#include "tests/support/support.hpp"

#include <algorithm>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(layers_test)

BOOST_AUTO_TEST_CASE(the_simulator_links_no_gpu_runtime_and_the_calibrator_no_simgrid) {
  const std::string simulator = to_lower(shell("ldd $(command -v nodetwin) | cut -d= -f1").out);
  BOOST_TEST((contains(simulator, "simgrid") && !contains(simulator, "cuda") && !contains(simulator, "opencl")),
             simulator);
  const std::string calibrator = shell("ldd $(command -v nodetwin-calibrate) | cut -d= -f1").out;
  BOOST_TEST((contains(calibrator, "hwloc") && !contains(calibrator, "simgrid")), calibrator);
}

BOOST_AUTO_TEST_CASE(simulation_refuses_to_measure) {
  for (const std::string command : {"calibrate --quick", "show h100 --force", "replay no-such-machine cholesky"})
    check_failure(shell("nodetwin " + command), ExitCode::NotCalibrated, {"nodetwin-calibrate"});
}

BOOST_AUTO_TEST_CASE(includes_follow_the_order_of_the_architecture_page) {
  const Text page = read_text(source_dir() / "docs/architecture.md");
  std::vector<std::string_view> folders;
  for (const Line& line : split_lines(page.content))
    if (line.text.starts_with("| `") && contains(line.text, "/") &&
        fs::exists(source_dir() / split(line.text, "|` ").front()))
      folders.push_back(split(line.text, "|` ").front());
  const auto rank_of = [&](std::string_view file) {
    return std::ranges::find_if(folders, [&](std::string_view folder) { return file.starts_with(folder); }) -
           folders.begin();
  };
  const Outcome includes =
      shell("cd '" + source_dir().string() + "' && grep -r '^#include \"[a-z]*/' simplatform calibrator replay");
  BOOST_TEST_REQUIRE(includes.code == 0);
  for (const Line& line : split_lines(includes.out)) {
    const std::string_view included = split(line.text, "\"").at(1);
    BOOST_TEST((rank_of(included) <= rank_of(line.text) && rank_of(line.text) < std::ssize(folders) &&
                !(line.text.starts_with("replay") && included.starts_with("calibrator"))),
               line.text);
  }
}

BOOST_AUTO_TEST_SUITE_END()
