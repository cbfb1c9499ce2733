#include "simplatform/formats/folder.hpp"
#include "tests/support/round_case.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(explain_test)

Json best(const RoundCase& round, const std::string& arguments) {
  return round.replay(arguments + " --explain")["explain"]["resources"].at(0);
}

BOOST_AUTO_TEST_CASE(names_the_link_for_a_transfer_bound_workload) {
  const Json first = best(RoundCase(), "upload.json");
  BOOST_TEST(first["kind"] == "link");
  BOOST_TEST(first["resource"] == "RAM-CUDA0");
  BOOST_CHECK_CLOSE(first["gain"].get<double>(), 50 / 101.01, 1e-6);
}

BOOST_AUTO_TEST_CASE(names_the_kernel_for_a_compute_bound_workload) {
  const RoundCase round;
  const Json first = best(round, "compute.json");
  BOOST_TEST(first["kind"] == "kernel");
  BOOST_TEST(first["resource"] == "heavy");
  BOOST_CHECK_CLOSE(first["makespan_s"].get<double>(), 0.06101, 1e-6);
  BOOST_TEST(
      contains(round.run("nodetwin replay m.xml compute.json --explain").out, "shorten the run: kernel 'heavy'"));
}

BOOST_AUTO_TEST_CASE(names_the_shared_link_only_when_it_is_the_limit) {
  BOOST_TEST(best(RoundCase(round_platform(1, 1, 0.4e9)), "upload.json")["resource"] == "Share");
  const RoundCase four(round_platform(0, 4, 1e9));
  four.write_graph("graph.json", 200);
  BOOST_TEST(best(four, "graph.json --scheduler eager")["resource"] == "Share");
  const Json both = best(RoundCase(round_platform(1, 1, 1e9)), "upload.json");
  BOOST_TEST(both["settings"] == Json::array({"RAM-CUDA0.bandwidth=2x", "Share.bandwidth=2x"}));
}

BOOST_AUTO_TEST_CASE(names_latency_and_overhead_where_they_dominate) {
  const RoundCase round;
  BOOST_TEST(best(round, "upload.json --set RAM-CUDA0.latency=1s")["kind"] == "latency");
  BOOST_TEST(best(round, "upload.json --set overhead.gpu_task=1s")["resource"] == "gpu_task");
}

BOOST_AUTO_TEST_CASE(names_a_first_call_that_dominates) {
  const RoundCase round;
  Calibration calibration{.platform = round_platform(1, 1)};
  calibration.matrices = matrices_of(calibration.platform, Origin::Measured);
  calibration.affinity = affinity_of(calibration.platform);
  calibration.kernels.models = {
      {.kernel = "k", .device = "CUDA", .history = {{.mean_s = 0.01, .count = 9}}, .first_call_s = 0.2}};
  for (const auto& [name, content] : folder_files(calibration))
    round.write("cold/" + name, content);
  round.write("once.json", R"({"tasks": [{"id": "t", "kernel": "k"}]})");
  const Json first = round.run("nodetwin replay cold once.json --explain --json").json()["explain"]["resources"][0];
  BOOST_TEST(first["kind"] == "first_call");
  BOOST_CHECK_CLOSE(first["makespan_s"].get<double>(), 0.11, 1e-6);
}

BOOST_AUTO_TEST_CASE(names_the_memory_for_a_run_that_evicts) {
  const RoundCase round;
  Json workload;
  for (int task = 0; task < 40; ++task) {
    const std::string data = "d" + std::to_string(task % 4);
    if (task < 4)
      workload["data"].push_back({{"id", data}, {"bytes", MiB}, {"home", "RAM"}});
    workload["tasks"].push_back({{"id", std::to_string(task)}, {"reads", {data}}, {"seconds", {{"CUDA", 1e-5}}}});
  }
  round.write("cycle.json", workload.dump());
  BOOST_TEST(best(round, "cycle.json --scheduler eager --set CUDA0.memory=2MiB")["kind"] == "memory");
}

BOOST_AUTO_TEST_CASE(each_rows_settings_give_its_makespan_again) {
  const RoundCase round(round_platform(3, 2, 1.5e9));
  round.write_graph("graph.json", 100);
  const Json explained = round.replay("graph.json --explain")["explain"];
  BOOST_TEST(explained["upgrades"].size() == 4U);
  for (const char* list : {"resources", "upgrades"})
    for (const Json& row : explained[list]) {
      std::string flags;
      for (const Json& setting : row["settings"])
        flags += " --set '" + setting.get<std::string>() + "'";
      BOOST_TEST(round.replay("graph.json" + flags)["makespan_s"] == row["makespan_s"]);
    }
}

BOOST_AUTO_TEST_SUITE_END()
