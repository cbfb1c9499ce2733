#include "tests/support/samples.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(commands_test)

struct Workspace : Scratch {
  /// Runs in a folder that has a format 1 platform as p, and the samples as fixtures/.
  Workspace() {
    fs::copy(source_dir() / "tests/formats/format-1", path() / "p");
    fs::copy(source_dir() / "tests/interchange/fixtures", path() / "fixtures", fs::copy_options::recursive);
  }
  Outcome run(const std::string& command) const {
    return shell(fmt::format("cd '{}' && {}", path().string(), command));
  }
};

BOOST_FIXTURE_TEST_CASE(every_kind_of_source_gives_a_platform_that_passes_check, Workspace) {
  for (const char* source : {"starpu", "starpu/bus", "starpu/bus/duo.latency", "starpu/bus/duo.platform.v4.xml",
                             "nvbandwidth.txt", "nvbandwidth.json", "topology.xml", "bandwidthMeasures.dat"}) {
    const Json imported = run(fmt::format("rm -rf out; nodetwin import fixtures/{} -o out --json", source)).json();
    BOOST_TEST(imported["links"]["imported"].empty() == contains(source, "topology"));
    BOOST_TEST(run("nodetwin check out --strict --json").json()["passed"] == true);
  }
}

BOOST_FIXTURE_TEST_CASE(a_refused_import_writes_nothing, Workspace) {
  check_failure(run("head -c 300 fixtures/topology.xml >cut.xml; nodetwin import cut.xml -o out"), ExitCode::BadInput,
                {"cut.xml:"});
  check_failure(run("nodetwin import p/kernels.json -o out"), ExitCode::BadInput, {"kernels.json", "hwloc"});
  check_failure(run("nodetwin import p -o out"), ExitCode::BadInput, {"already"});
  BOOST_TEST(!fs::exists(path() / "out"));
}

BOOST_FIXTURE_TEST_CASE(missing_files_give_3_and_damaged_ones_2, Workspace) {
  for (const char* command : {"check p", "transfer p RAM:CUDA0:1", "export p --to skepu -o out", "diff p p"}) {
    const std::string line = std::string("nodetwin ") + command;
    check_failure(run("mv p/latency.tsv kept; " + line), ExitCode::NotCalibrated,
                  {"latency.tsv", "nodetwin-calibrate"});
    check_failure(run("sed s/20/-20/ kept >p/latency.tsv; " + line), ExitCode::BadInput, {"latency.tsv:4: ", "-20"});
    run("mv kept p/latency.tsv");
  }
  check_failure(run("nodetwin check h1000"), ExitCode::NotCalibrated, {"h800x8", "nodetwin-calibrate --name h1000"});
  check_failure(run("nodetwin check fixtures/starpu"), ExitCode::NotCalibrated, {"nodetwin import"});
}

BOOST_FIXTURE_TEST_CASE(a_name_is_looked_up_in_the_path_then_the_users_folder_then_the_installation, Workspace) {
  const std::string rate = "nodetwin transfer h800x8 RAM:CUDA0:1GB --json";
  const auto seconds = [&](const std::string& prefix) {
    return run(prefix + rate).json()["transfers"][0]["end_s"].get<double>();
  };
  run("mkdir -p data/nodetwin/platforms mine; cp -r p data/nodetwin/platforms/h800x8; cp -r p mine/h800x8; "
      "sed -i s/1GBps/2GBps/ mine/h800x8/platform.xml");
  BOOST_CHECK_CLOSE(seconds(""), 1 / 55.28, 0.1);
  BOOST_CHECK_CLOSE(seconds("XDG_DATA_HOME=$PWD/data "), 1, 0.1);
  BOOST_CHECK_CLOSE(seconds("XDG_DATA_HOME=$PWD/data NODETWIN_PATH=none:mine "), 0.5, 0.1);
}

BOOST_FIXTURE_TEST_CASE(check_and_diff_fail_only_when_they_should, Workspace) {
  run("cp -r p q; sed -i s/1GBps/1.5GBps/ q/platform.xml");
  BOOST_TEST(run("nodetwin check q").code == 0);
  BOOST_TEST(run("nodetwin check q --strict").code == 1);
  BOOST_TEST(run("nodetwin diff p q --json").json()["changes"][0]["verdict"] == "real");
  BOOST_TEST(run("nodetwin diff p q --fail-on-change").code == 1);
  BOOST_TEST(run("nodetwin diff p p --fail-on-change").code == 0);
  BOOST_TEST(run("sed -i '/src=\"OpenCL0/d' q/platform.xml; nodetwin check q").code == 1);
}

BOOST_FIXTURE_TEST_CASE(an_export_keeps_the_files_that_it_replaces, Workspace) {
  const Outcome outcome = run("nodetwin export p --to starpu --host duo -o fixtures/starpu");
  BOOST_TEST(contains(outcome.err, "duo.bandwidth.previous"));
  BOOST_TEST(read_text(path() / "fixtures/starpu/bus/duo.bandwidth.previous").content ==
             sample_text("interchange/fixtures/starpu/bus/duo.bandwidth").content);
  check_failure(run("nodetwin export p --to starpu --host ../x -o out"), ExitCode::BadInput, {"--host"});
}

BOOST_AUTO_TEST_SUITE_END()
