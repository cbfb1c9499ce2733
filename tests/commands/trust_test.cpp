#include "tests/support/round_case.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_FIXTURE_TEST_SUITE(trust_test, RoundCase)

Json replay_on(const RoundCase& folder, const std::string& arguments) {
  return folder.run("nodetwin replay --json " + arguments).json();
}

BOOST_AUTO_TEST_CASE(the_summary_opens_with_what_bounds_the_run) {
  BOOST_TEST(run("nodetwin replay m.xml upload.json | sed 1d")
                 .out.starts_with("The run is bound by copies from RAM to CUDA0"));
  BOOST_TEST(contains(replay("compute.json")["bound"].get<std::string>(), "chain"));
}

BOOST_AUTO_TEST_CASE(first_calls_are_named_and_do_not_count_as_use) {
  const std::string cholesky = "h100 cholesky:tiles=8,tile=2048 --cpus 0";
  const Json cold = replay_on(*this, cholesky);
  const Json warm = replay_on(*this, cholesky + " --set '*.first_call=0'");
  check_told(cold["notes"], {"First calls", "first_call=0"});
  BOOST_TEST(cold["first_calls_s"].get<double>() > 0.05);
  BOOST_TEST(warm["first_calls_s"] == 0);
  BOOST_CHECK_CLOSE(cold["workers"][0]["busy_s"].get<double>(), warm["workers"][0]["busy_s"].get<double>(), 0.01);
}

BOOST_AUTO_TEST_CASE(flops_run_at_the_models_speed_or_at_a_given_one_or_with_a_warning) {
  write("big.dot", "digraph one { big [size=\"1e12\"]; }");
  const double on_h100_s = replay_on(*this, "h100 big.dot")["makespan_s"];
  BOOST_TEST((on_h100_s > 1 / 70.0 && on_h100_s < 1 / 30.0), on_h100_s);
  check_told(replay("big.dot")["warnings"], {"placeholder", ".speed="});
  const Json given = replay("big.dot --set CUDA.speed=10Tf");
  BOOST_CHECK_CLOSE(given["makespan_s"].get<double>(), 0.1, 1e-6);
  BOOST_TEST(given["warnings"].empty());
}

BOOST_AUTO_TEST_CASE(unknown_memory_shared_slots_and_idle_gpus_are_told) {
  check_told(replay("gemm:tiles=3,tile=16384,cuda=1ms")["warnings"], {"does not give its memory", "CUDA.memory"});
  const Json eight = replay_on(*this, "h100 upload.json --set gpus=8");
  check_told(eight["warnings"], {"share its link", "compose"});
  check_told(eight["notes"], {"7 of the 8 GPUs stayed idle"});
  check_failure(run("nodetwin transfer h100 RAM:CUDA0:1GB --set RAM-CUDA0.bandwidth=900GB/s"), ExitCode::Done,
                {"Share", "caps"});
  run("sed '/id=\"Share\"/s/bandwidth=\"[^\"]*\"/bandwidth=\"1MBps\"/' m.xml > edited.xml");
  check_failure(run("nodetwin transfer edited.xml RAM:CUDA0:1GB"), ExitCode::Done, {"Share", "caps"});
}

BOOST_AUTO_TEST_CASE(explain_tries_other_schedulers) {
  write_graph("graph.json", 60);
  const Json tried = replay("graph.json --cpus 1 --scheduler given --explain")["explain"]["schedulers"];
  BOOST_TEST(tried.size() >= 2U);
  BOOST_TEST(tried[0]["gain"].get<double>() > 0);
}

BOOST_AUTO_TEST_CASE(likely_mistakes_in_a_workload_are_named) {
  write(
      "stream.json",
      R"({"data": [{"id": "A", "bytes": 1000}], "tasks": [{"id": "up", "copy": {"data": "A", "to": "CUDA0"}, "stream": 1},
    {"id": "k", "reads": "A", "writes": "A", "stream": 1, "seconds": {"CPU": 0.001, "CUDA0": 1, "CUDA3": 1}}]})");
  const Json warnings = replay("stream.json --cpus 1")["warnings"];
  check_told(warnings, {"'k'", "ran on CPU0", "\"on\""});
  check_told(warnings, {"CUDA3", "lacks"});
  BOOST_TEST(run("nodetwin replay m.xml stream.json --strict").code == 1);
  BOOST_TEST(run("nodetwin replay m.xml upload.json --strict").code == 0);
  write("typo.json", R"({"tasks": [{"id": "t", "kernel": "sgem"}]})");
  check_failure(run("nodetwin replay h100 typo.json"), ExitCode::NotCalibrated, {"'sgem'", "sgemm"});
  check_failure(run("nodetwin replay m.xml cholesky"), ExitCode::NotCalibrated, {"compose", "--kernels"});
}

BOOST_AUTO_TEST_CASE(two_explicit_copies_of_one_datum_are_two_and_no_link_is_over_full) {
  write(
      "twice.json",
      R"({"data": [{"id": "A", "bytes": "4MiB"}], "tasks": [{"id": "a", "copy": {"data": "A", "to": "CUDA0"}, "stream": 1},
    {"id": "b", "copy": {"data": "A", "to": "CUDA0"}, "stream": 2}]})");
  BOOST_TEST(replay("twice.json")["transfers"] == 2);
  const Json busy = replay_on(*this, "h100 pipeline:tiles=200,tile=512,streams=4");
  for (const Json& link : busy["links"])
    BOOST_TEST(link["use"].get<double>() <= 1);
}

BOOST_AUTO_TEST_CASE(a_chain_of_layers_loads_the_next_weights_during_a_kernel) {
  const std::string layers = "offload:layers=50,tile=500,cuda=1ms";
  BOOST_CHECK_CLOSE(makespan_ms(layers), 52.5, 3);
  BOOST_CHECK_CLOSE(makespan_ms(layers + " --scheduler dmdas"), 101.5, 1);
  BOOST_TEST(replay(layers + ",resident=20")["transfers"] == 31);
}

BOOST_AUTO_TEST_CASE(a_stencil_with_halos_scales_over_its_blocks) {
  const auto on = [&](int gpus) {
    return replay_on(*this, fmt::format("h800x8 halo:tiles=8,tile=1024,steps=20,cuda=1ms,gpus={}", gpus))["makespan_s"]
        .get<double>();
  };
  BOOST_TEST(on(1) / on(8) > 7);
}

BOOST_AUTO_TEST_CASE(check_refuses_what_stock_simgrid_would_and_what_looks_mistyped) {
  const auto check_edited = [&](const std::string& edit, const std::string& told) {
    run("rm -rf p; nodetwin compose --gpu h200 --count 3 -o p; sed -i '" + edit + "' p/platform.xml");
    const Outcome outcome = run("nodetwin check p --strict");
    BOOST_TEST((outcome.code == 1 && contains(outcome.out, told)), edit << ": " << outcome.out << outcome.err);
  };
  check_edited("s/GBps/GB\\/s/", "SimGrid");
  check_edited("s/link_ctn id=\"Share\"/link_ctn id=\"share\"/", "SimGrid");
  check_edited("s/\"memsize\"/\"memory\"/", "memsize");
  check_edited("s/\"memsize\" value=\"[0-9]*\"/\"memsize\" value=\"80\"/", "80 B");
  Json models;
  for (const int gpu : {0, 1, 2})
    models.push_back({{"kernel", "k"},
                      {"device", fmt::format("CUDA{}", gpu)},
                      {"history", {{{"bytes", 8}, {"mean_s", gpu == 2 ? 1 : 0.01}}}}});
  run("rm -rf p; nodetwin compose --gpu h200 --count 3 -o p");
  BOOST_TEST(run("nodetwin check p --strict").code == 0);
  write("p/kernels.json", Json{{"format", 1}, {"models", models}}.dump());
  BOOST_TEST(contains(run("nodetwin check p --strict").out, "on CUDA2"));
}

BOOST_AUTO_TEST_CASE(the_gate_says_what_changed_and_passes_no_empty_run) {
  run("nodetwin replay m.xml compute.json --json > base.json; sed s/0.1}/0.2}/ compute.json > grown.json; echo "
      "'{\"tasks\": []}' > empty.json");
  BOOST_TEST(run("nodetwin replay m.xml empty.json --baseline base.json").code != 0);
  const std::string told =
      run("nodetwin replay m.xml grown.json --baseline base.json --seed 3 --set buffers=pageable").out;
  for (const char* part :
       {"workload's content", "seed: none -> 3", "time in kernel 'heavy'", "bytes in pageable buffers"})
    BOOST_TEST(contains(told, part), told);
  write("zero.json", R"({"makespan_s": 0})");
  const Outcome from_zero = run("nodetwin replay m.xml compute.json --baseline zero.json");
  BOOST_TEST((from_zero.code != 0 && !contains(from_zero.out, "inf")), from_zero.out);
}

BOOST_AUTO_TEST_CASE(no_result_hangs_on_a_links_name_or_on_which_ram_is_first) {
  write("m.xml", write_platform_xml(round_platform(1, 1, 1e9)));
  const std::string four = "gemm:tiles=2,tile=1000,cuda=1ms --set gpus=4";
  const double named_share_ms = makespan_ms(four);
  run("sed -i s/Share/Bus/ m.xml");
  BOOST_TEST(makespan_ms(four) == named_share_ms);

  run("nodetwin compose --gpu h200 --count 2 --sockets 2 -o two");
  write("evict.json",
        R"({"data": [{"id": "A", "bytes": "1GB", "home": "RAM1"}, {"id": "B", "bytes": "1GB", "home": "RAM1"}],
    "tasks": [{"id": "a", "writes": "A", "on": "CUDA1", "seconds": 1}, {"id": "b", "writes": "B", "on": "CUDA1", "seconds": 1}]})");
  BOOST_TEST(replay_on(*this, "two evict.json --set CUDA1.memory=1.5GB")["paths"][0]["dst"] == "RAM1");
}

BOOST_AUTO_TEST_CASE(a_gpu_under_two_names_counts_once) {
  Platform platform = round_platform(1, 1);
  platform.hosts.push_back({.name = "OpenCL0", .same_as = "CUDA0"});
  platform.routes.push_back({"RAM", "OpenCL0", {"RAM-CUDA0"}});
  platform.routes.push_back({"OpenCL0", "RAM", {"CUDA0-RAM"}});
  write("m.xml", write_platform_xml(platform));
  BOOST_TEST(replay("upload.json --cpus 0 --set gpus=2")["workers"].size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_traces_own_overheads_are_reported_and_can_be_set_to_zero) {
  std::string records;
  for (int job = 1; job <= 5; ++job)
    records += fmt::format("Name: k\nJobId: {}\n{}WorkerId: 0\nMemoryNode: 0\nStartTime: {}\nEndTime: {}\n\n", job,
                           job > 1 ? fmt::format("DependsOn: {}\n", job - 1) : "", 2 * job, 2 * job + 1);
  write("tasks.rec", records);
  BOOST_CHECK_CLOSE(replay("tasks.rec")["overheads_s"]["cpu_task"].get<double>(), 1e-3, 1e-3);
  BOOST_CHECK_CLOSE(makespan_ms("tasks.rec --set overhead.cpu_task=0"), 5, 1e-3);
}

BOOST_AUTO_TEST_CASE(a_trace_in_tight_memory_says_what_its_evictions_and_copies_rest_on) {
  std::string records;
  std::string handles;
  for (int job = 1; job <= 6; ++job) {
    records += fmt::format("Name: k\nJobId: {0}\nWorkerId: 0\nMemoryNode: 1\nStartTime: {0}\nEndTime: {0}.5\n"
                           "Handles: a{0}\nModes: RW\nSizes: 1000000\n\n",
                           job);
    handles += fmt::format("Handle: a{}\nHomeNode: 0\nDescription: M500x500x4\nParentHandle: b0\n\n", job);
  }
  write("tasks.rec", records);
  write("data.rec", handles);
  const std::string tight = "tasks.rec --scheduler eager --set CUDA0.memory=2MB";
  const Json result = replay(tight);
  check_told(result["notes"], {"hold up the thread", "overhead.evict=0"});
  check_told(result["warnings"], {"recorded times", "--durations model"});
  check_told(result["warnings"], {"tiles", "paje.trace"});
  BOOST_TEST(makespan_ms(tight + " --set overhead.evict=0") < makespan_ms(tight));
}

BOOST_AUTO_TEST_SUITE_END()
