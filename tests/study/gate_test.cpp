#include "tests/support/round_case.hpp"
#include <map>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(gate_test)

struct Stored : RoundCase {
  Stored() { BOOST_TEST_REQUIRE(run("nodetwin replay m.xml upload.json --json > base.json").code == 0); }
  Outcome gate(const std::string& flags) const {
    return run("nodetwin replay m.xml upload.json --baseline base.json " + flags);
  }
};

BOOST_FIXTURE_TEST_CASE(passes_an_unchanged_run, Stored) {
  const Json verdict = gate("--tolerance 0% --json").json()["baseline"];
  BOOST_TEST(verdict["passed"] == true);
  BOOST_TEST(verdict["changes"].empty());
}

BOOST_FIXTURE_TEST_CASE(fails_a_platform_with_a_halved_link_and_names_it, Stored) {
  Platform halved = round_platform(1, 1);
  halved.find_link("RAM-CUDA0")->bandwidth_Bps /= 2;
  write("m.xml", write_platform_xml(halved));
  const std::string change = "platform: bandwidth of RAM-CUDA0: 1.00 GB/s -> 500 MB/s (-50.0%)";
  const Outcome outcome = gate("--tolerance 2%");
  BOOST_TEST(outcome.code == 1);
  BOOST_TEST(contains(outcome.out, "FAILED: 201.010 ms against 101.010 ms"), outcome.out);
  BOOST_TEST(contains(outcome.out, change), outcome.out);
  const Outcome as_json = gate("--json");
  check_failure(as_json, ExitCode::GateFailed, {change});
  BOOST_TEST(Json::parse(as_json.out)["baseline"]["passed"] == false);
}

BOOST_FIXTURE_TEST_CASE(the_tolerance_decides_and_a_faster_run_passes, Stored) {
  // 3 ms more on 101.01 ms is 2.97%.
  BOOST_TEST(gate("--set scale.speed=0.25x --tolerance 3%").code == 0);
  BOOST_TEST(gate("--set scale.speed=0.25x --tolerance 0.029").code == 1);
  BOOST_TEST(gate("--set scale.speed=0.25x").code == 1);
  const Outcome faster = gate("--set RAM-CUDA0.bandwidth=2x");
  BOOST_TEST(faster.code == 0);
  BOOST_TEST(contains(faster.out, "store a new one"));
  check_failure(gate("--tolerance 2"), ExitCode::BadInput, {"write 2%"});
}

BOOST_FIXTURE_TEST_CASE(a_file_that_is_no_baseline_is_bad_input_not_a_verdict, Stored) {
  for (const auto& [content, cause] :
       std::map<std::string, std::string>{{"", "empty or cut short"},
                                          {read("base.json").substr(0, 100), "base.json"},
                                          {read("upload.json"), "not a baseline"},
                                          {R"({"makespan_s": -1})", "negative"},
                                          {R"({"makespan_s": "1"})", "must be a number"},
                                          {R"({"format": 2, "makespan_s": 1})", "newer nodetwin"}}) {
    write("base.json", content);
    check_failure(gate(""), ExitCode::BadInput, {cause});
  }
}

/// Users keep such files for years: never change the fixture, add one for each new format.
BOOST_FIXTURE_TEST_CASE(a_baseline_of_format_1_always_opens, Stored) {
  write("base.json", read_text(source_dir() / "tests/study/fixtures/baseline-format1.json").content);
  BOOST_TEST(gate("--tolerance 0.001%").code == 0);
  const Outcome slower = gate("--set RAM-CUDA0.latency=5ms");
  BOOST_TEST(slower.code == 1);
  BOOST_TEST(contains(slower.out, "latency of RAM-CUDA0: 10.00 us -> 5.000 ms"), slower.out);
}

BOOST_AUTO_TEST_SUITE_END()
