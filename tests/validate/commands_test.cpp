#include "simplatform/formats/store.hpp"
#include "tests/support/support.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(commands_test)

/// The round platform with one trial of 1 MB, which it simulates in 1010 us.
std::string platform_with_trial(const Scratch& scratch, const std::string& name, const Timing& real) {
  Calibration calibration{round_platform(2, 1)};
  calibration.matrices = matrices_of(calibration.platform, Origin::Measured);
  calibration.affinity = affinity_of(calibration.platform);
  calibration.measurements.emplace().nodes = {{"RAM"}, {"CUDA0"}};
  calibration.measurements->trials = {{"up", {{"RAM", "CUDA0", 1'000'000}}, {real}}};
  Warnings warnings;
  save_calibration(calibration, scratch / name, warnings);
  return scratch / name;
}

BOOST_AUTO_TEST_CASE(the_error_is_simulated_over_real_and_gates) {
  const Scratch scratch;
  const std::string validate =
      "nodetwin validate " + platform_with_trial(scratch, "p", {1262.5e-6, 1250e-6, 1300e-6, 9});
  BOOST_CHECK_CLOSE(shell(validate + " --json").json()["cases"][0]["error"].get<double>(), -0.2, 1e-4);
  BOOST_TEST(shell(validate + " --max-error 21%").code == 0);
  check_failure(shell(validate + " --max-error 19%"), ExitCode::GateFailed, {"up is off by 20.0%"});
  check_failure(shell(validate + " --max-error much"), ExitCode::BadInput, {"--max-error"});
}

BOOST_AUTO_TEST_CASE(a_later_run_shows_the_drift_beside_the_error) {
  const Scratch scratch;
  const Json result = shell("nodetwin validate --json " + platform_with_trial(scratch, "a", {1100e-6, 1e-3, 2e-3, 9}) +
                            " --against " + platform_with_trial(scratch, "b", {1000e-6, 1e-3, 2e-3, 9}))
                          .json();
  BOOST_CHECK_CLOSE(result["summary"]["lone"]["worst_error"].get<double>(), 0.01, 1e-3);
  BOOST_CHECK_CLOSE(result["drift"]["lone"]["worst"].get<double>(), 0.1, 1e-3);
}

BOOST_AUTO_TEST_CASE(a_platform_without_trials_is_not_calibrated) {
  const Scratch scratch;
  check_failure(shell("nodetwin validate " + platform_with_trial(scratch, "p", {1, 1, 1, 1}) + "/platform.xml"),
                ExitCode::NotCalibrated, {"nodetwin-calibrate"});
}

BOOST_AUTO_TEST_CASE(the_real_gpus_are_predicted_within_three_percent) {
  // The real times on the H200's host drifted by up to 15% themselves.
  for (const auto& [name, worst] : std::map<std::string, double>{{"h100", 0.10}, {"h200", 0.15}}) {
    const Json summary = shell("nodetwin validate --json " + name).json()["summary"];
    for (const char* kind : {"lone", "overlapping", "pipeline"}) {
      BOOST_TEST(summary[kind]["median_error"].get<double>() <= 0.03, name << " " << kind);
      BOOST_TEST(summary[kind]["worst_error"].get<double>() <= worst, name << " " << kind);
      BOOST_TEST(summary[kind]["classic_worst_error"].get<double>() > 0.5, name << " " << kind);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_round_trip_is_two_lone_copies) {
  const Scratch scratch;
  const std::string pingpong = "nodetwin pingpong " + platform_with_trial(scratch, "p", {1, 1, 1, 1});
  const Json result = shell(pingpong + " ram cuda0 --size 1MB --iterations 50 --json").json();
  BOOST_CHECK_CLOSE(result["mean_s"].get<double>(), 2020e-6, 1e-4);
  BOOST_CHECK_CLOSE(result["total_s"].get<double>(), 0.101, 1e-4);
  check_failure(shell(pingpong + " RAM CUDA0 --iterations 0"), ExitCode::BadInput, {"--iterations"});
  check_failure(shell(pingpong + " RAM CUDA1"), ExitCode::BadInput, {"CUDA1"});
}

BOOST_AUTO_TEST_CASE(show_lists_the_machine_and_refuses_to_measure) {
  const Outcome text = shell("nodetwin show h100 --info");
  for (const char* part :
       {"CPU0-15", "H100", "L3 cache", "Host bridge", "Bandwidth", "Latency", "Affinity", "h100/platform.xml"})
    BOOST_TEST(contains(text.out, part), part);
  const Json json = shell("nodetwin show h100 --json").json();
  BOOST_TEST(json["workers"].size() == 17);
  BOOST_TEST(json["nodes"][1]["kind"] == "CUDA");
  BOOST_TEST(json["paths"][0]["dst"] == "CUDA0");
  check_failure(shell("nodetwin show h100 --force"), ExitCode::NotCalibrated, {"nodetwin-calibrate --force"});
}

BOOST_AUTO_TEST_CASE(a_damaged_topology_is_named) {
  const Scratch scratch;
  const std::string show = "nodetwin show " + platform_with_trial(scratch, "p", {1, 1, 1, 1});
  scratch.write("p/topology.xml", "<topology>\n<object");
  check_failure(shell(show), ExitCode::BadInput, {"topology.xml:2"});
  scratch.write("p/topology.xml", "<topology version=\"9.0\"/>");
  check_failure(shell(show), ExitCode::BadInput, {"topology.xml", "hwloc"});
}

BOOST_AUTO_TEST_SUITE_END()
