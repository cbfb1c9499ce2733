#include "tests/support/support.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(install_test)

BOOST_AUTO_TEST_CASE(a_moved_installation_serves_outside_projects) {
  const Scratch scratch;
  const auto run = [&](const std::string& command) {
    const Outcome outcome = shell(fmt::format("set -e; cd '{}'\n{}", scratch.path().string(), command));
    BOOST_TEST_REQUIRE(outcome.code == 0, command << "\n" << outcome.out << outcome.err);
    return outcome.out;
  };
  run(fmt::format("cmake --install '{}' --prefix first --component simulator; mv first moved", build_dir().string()));
  BOOST_TEST(run(fmt::format("grep -rIlF -e '{}' -e \"$PWD/first\" moved || true", source_dir().string())) == "");
  run("cmake -S moved/share/nodetwin/examples/library -B example -DCMAKE_PREFIX_PATH=$PWD/moved; cmake --build "
      "example");

  const auto end_of_first = [&](const std::string& copies) {
    return Json::parse(run("moved/bin/nodetwin transfer h800x8 --json " + copies))["transfers"][0]["end_s"]
        .get<double>();
  };
  const auto word = [](const std::string& out, std::size_t index) { return parse_number(split(out, " \n").at(index)); };
  const std::string predicted = run("example/predict h800x8");
  BOOST_CHECK_CLOSE(word(predicted, 1), end_of_first("RAM:CUDA7:32MiB"), 0.01);
  BOOST_CHECK_CLOSE(word(predicted, 3), end_of_first("RAM:CUDA7:32MiB CUDA7:RAM:32MiB"), 0.01);
  BOOST_CHECK_CLOSE(word(run("example/offload h800x8"), 1), end_of_first("RAM:CUDA0:32MiB"), 0.01);

  const std::string with_pkg_config = "export PKG_CONFIG_PATH=$(dirname $(find $PWD/moved -name nodetwin.pc))\n";
  run(with_pkg_config + "c++ moved/share/nodetwin/examples/library/predict.cpp $(pkg-config --cflags --libs nodetwin)\n"
                        "echo '#include <replay/schedulers/scheduler.hpp>' | c++ -std=c++20 -fsyntax-only -x c++ - "
                        "$(pkg-config --cflags nodetwin)");
  const std::string plugged =
      run(with_pkg_config + "NODETWIN_PLATFORM=h800x8 /usr/bin/python3 moved/share/nodetwin/examples/plugin/copies.py "
                            "$(pkg-config --variable=plugin nodetwin) RAM:CUDA0:33554432");
  BOOST_CHECK_CLOSE(word(plugged, 1), end_of_first("RAM:CUDA0:32MiB"), 0.01);
  BOOST_TEST(contains(read_text(scratch / "moved/share/man/man1/nodetwin.1").content, ".SS nodetwin import"));
}

BOOST_AUTO_TEST_SUITE_END()
