#include "replay/tasks/generators/generators.hpp"
#include "tests/replay/harness.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

// On round_platform(), a copy of 1 MB takes 1.01 ms. Every expected value is worked out from that.
BOOST_AUTO_TEST_SUITE(runtime_test)

Json run(const Platform& platform, const std::string& tasks, const std::string& scheduler = "eager",
         const KernelModels& kernels = {}) {
  return replay_checked(platform,
                        parse_workload(R"({"data": [{"id": "A", "bytes": "1MB"}, {"id": "B", "bytes": "1MB"},
                                                              {"id": "C", "bytes": "1MB"}, {"id": "Z", "bytes": 0}],
                                                     "tasks": [)" +
                                       tasks + "]}"),
                        {.scheduler = scheduler}, kernels);
}

void check_ms(const Json& seconds, double expected) {
  BOOST_CHECK_CLOSE(seconds.get<double>() * 1e3, expected, 1e-4);
}

Platform small_gpu(std::uint64_t bytes) {
  Platform platform = round_platform(2, 1);
  platform.find_host("CUDA0")->memory_bytes = bytes;
  return platform;
}

BOOST_AUTO_TEST_CASE(a_valid_copy_is_reused_and_a_write_invalidates_the_others) {
  const Json result = run(round_platform(2, 1), R"(
      {"id": "up", "reads": "A", "seconds": {"CUDA": 0.001}},
      {"id": "again", "reads": "A", "writes": "A", "seconds": {"CUDA": 0.001}},
      {"id": "down", "reads": "A", "seconds": {"CPU": 0.002}})");
  check_ms(result["makespan_s"], 1.01 + 1 + 1 + 1.01 + 2);
  BOOST_TEST(result["transfers"] == 2);
  BOOST_TEST(result["bytes_moved"] == 2'000'000);
}

BOOST_AUTO_TEST_CASE(a_write_needs_no_copy_and_empty_data_costs_the_latency) {
  check_ms(run(round_platform(0, 1), R"({"id": "t", "writes": "A", "reads": "Z", "seconds": 0.001})")["makespan_s"],
           1.01);
}

BOOST_AUTO_TEST_CASE(a_device_loads_the_next_inputs_during_a_kernel) {
  Platform platform = round_platform(0, 1);
  platform.find_link("RAM-CUDA0")->copies.queue = "up";
  const Json result =
      run(platform, R"({"id": "a", "reads": "A", "seconds": 0.002}, {"id": "b", "reads": "B", "seconds": 0.002},
                                       {"id": "c", "reads": "C", "seconds": 0.002})");
  check_ms(result["makespan_s"], 1.01 + 3 * 2);
}

BOOST_AUTO_TEST_CASE(two_devices_contend_for_the_shared_link) {
  const Json result = run(round_platform(0, 2, 1e9), R"({"id": "a", "reads": "A", "seconds": 0.001},
                                                         {"id": "b", "reads": "B", "seconds": 0.001})");
  check_ms(result["makespan_s"], 2.01 + 1);
}

BOOST_AUTO_TEST_CASE(peers_copy_through_ram_unless_a_route_is_cheaper) {
  const std::string tasks = R"({"id": "a", "writes": "A", "on": "CUDA0", "seconds": 0.001},
                               {"id": "b", "reads": "A", "on": "CUDA1", "seconds": 0.001})";
  Platform platform = round_platform(0, 2);
  check_ms(run(platform, tasks)["makespan_s"], 1 + 2.02 + 1);
  platform.links.push_back({.name = "peer", .bandwidth_Bps = 1e10});
  platform.routes.push_back({"CUDA0", "CUDA1", {"peer"}});
  check_ms(run(platform, tasks)["makespan_s"], 1 + 0.1 + 1);
}

BOOST_AUTO_TEST_CASE(eviction_drops_clean_data_and_writes_dirty_data_back) {
  const std::string second = R"(, {"id": "b", "reads": "B", "seconds": {"CUDA": 0.001}})";
  check_ms(run(small_gpu(1'000'000), R"({"id": "a", "reads": "A", "seconds": {"CUDA": 0.001}})" + second)["makespan_s"],
           1.01 + 1 + 1.01 + 1);
  check_ms(
      run(small_gpu(1'000'000), R"({"id": "a", "writes": "A", "seconds": {"CUDA": 0.001}})" + second)["makespan_s"],
      1 + 1.01 + 1.01 + 1);
}

BOOST_AUTO_TEST_CASE(a_hint_makes_its_data_the_first_to_go) {
  const auto transfers = [](const std::string& hint) {
    return run(small_gpu(2'000'000), R"({"id": "a", "reads": "A", "seconds": {"CUDA": 0.001}, "stream": 0},
        {"id": "b", "reads": "B", "seconds": {"CUDA": 0.001}, "stream": 0},)" +
                                         hint + R"(
        {"id": "c", "reads": "C", "seconds": {"CUDA": 0.001}, "stream": 0},
        {"id": "d", "reads": "A", "seconds": {"CUDA": 0.001}, "stream": 0})")["transfers"]
        .get<int>();
  };
  BOOST_TEST(transfers("") == 4);
  BOOST_TEST(transfers(R"({"id": "h", "wont_use": "B", "stream": 0},)") == 3);
}

BOOST_AUTO_TEST_CASE(commuting_tasks_take_turns_in_the_order_they_are_ready) {
  const Json result = run(round_platform(3, 0), R"({"id": "slow", "seconds": 0.005},
      {"id": "a", "commutes": "A", "after": "slow", "seconds": 0.001}, {"id": "b", "commutes": "A", "seconds": 0.001},
      {"id": "c", "commutes": "A", "seconds": 0.001})");
  check_ms(result["runs"]["c"]["end_s"], 2);
  check_ms(result["makespan_s"], 6);
}

BOOST_AUTO_TEST_CASE(a_reduction_runs_in_parallel_then_gathers_its_parts) {
  const Json result = run(round_platform(3, 2), R"({"id": "a", "reduces": "A", "on": "CUDA0", "seconds": 0.001},
      {"id": "b", "reduces": "A", "on": "CUDA1", "seconds": 0.001}, {"id": "c", "reads": "A", "seconds": {"CPU": 0.001}})");
  check_ms(result["makespan_s"], 1 + 1.01 + 1);
  BOOST_TEST(result["transfers"] == 2);
}

BOOST_AUTO_TEST_CASE(streams_overlap_uploads_kernels_and_downloads) {
  Platform platform = round_platform(0, 1);
  for (Link& link : platform.links)
    link.copies.queue = link.name == "Share" ? "" : link.name;
  const auto makespan = [&](const std::string& streams) {
    return replay_checked(platform, generate("pipeline:tiles=4,tile=500,cuda=0.5ms,streams=" + streams),
                          {})["makespan_s"];
  };
  check_ms(makespan("1"), 4 * (1.01 + 0.5 + 1.01));
  check_ms(makespan("4"), 4 * 1.01 + 0.5 + 1.01);
}

BOOST_AUTO_TEST_CASE(an_explicit_copy_is_made_again_and_ends_the_makespan) {
  const Json result = run(round_platform(0, 1), R"({"id": "1", "copy": {"data": "A", "to": "CUDA0"}, "stream": "s"},
                                                    {"id": "2", "copy": {"data": "A", "to": "CUDA0"}, "stream": "s"})");
  check_ms(result["makespan_s"], 2.02);
  BOOST_TEST(result["tasks"] == 0);
}

BOOST_AUTO_TEST_CASE(overheads_are_paid_where_they_say) {
  const Json result =
      run(round_platform(0, 1), R"({"id": "a", "seconds": 0}, {"id": "b", "reads": "A", "seconds": 0.001})", "eager",
          {.overheads = {.submit_s = 1e-3, .gpu_task_s = 2e-4, .copy_s = 3e-5, .allocate_s = 4e-6}});
  check_ms(result["makespan_s"], 1 + 0.004 + 0.03 + 1.01 + 0.2 + 1);
}

BOOST_AUTO_TEST_CASE(a_slow_copy_takes_its_time_for_each_gb) {
  const Json result = run(round_platform(0, 1), R"({"id": "a", "reads": "A", "seconds": 0.001})", "eager",
                          {.overheads = {.copy_gb_s = 0.5}});
  check_ms(result["makespan_s"], 1.01 + 0.5 + 1);
}

const KernelModels waiting_driver{.overheads = {.evict_s = 0.25e-3}};

BOOST_AUTO_TEST_CASE(a_driver_that_waits_for_a_write_back_sees_its_task_end_late) {
  // At 1 ms, c needs the room that A has, and b has half a millisecond to go.
  const std::string tasks = R"({"id": "a", "writes": "A", "on": "CUDA0", "seconds": 0.001},
      {"id": "b", "writes": "B", "on": "CUDA0", "seconds": 0.0005}, {"id": "c", "reads": "C", "on": "CUDA0", "seconds": 0},
      {"id": "d", "after": "b", "on": "CPU0", "seconds": 0.01})";
  check_ms(run(small_gpu(2'000'000), tasks)["runs"]["d"]["start_s"], 1.5);
  const Json held = run(small_gpu(2'000'000), tasks, "eager", waiting_driver);
  check_ms(held["runs"]["b"]["end_s"], 1.5);
  check_ms(held["runs"]["d"]["start_s"], 1 + 1.01);
}

BOOST_AUTO_TEST_CASE(a_driver_that_waits_makes_room_for_two) {
  const std::string tasks = R"({"id": "a", "writes": ["A", "B"], "on": "CUDA0", "seconds": 0.001},
                               {"id": "c", "after": "a", "reads": "C", "on": "CUDA0", "seconds": 0.001})";
  check_ms(run(small_gpu(2'000'000), tasks)["makespan_s"], 1 + 2 * 1.01 + 1);
  check_ms(run(small_gpu(2'000'000), tasks, "eager", waiting_driver)["makespan_s"], 1 + 2.01 + 1.01 + 1);
}

BOOST_AUTO_TEST_CASE(freeing_a_large_piece_waits_for_the_running_task) {
  const Workload workload = parse_workload(R"({
      "data": [{"id": "A", "bytes": "5MB"}, {"id": "B", "bytes": "5MB"}, {"id": "C", "bytes": "5MB"}],
      "tasks": [{"id": "a", "writes": "A", "on": "CUDA0", "seconds": 0.001}, {"id": "b", "writes": "B", "on": "CUDA0", "seconds": 0.02},
                {"id": "c", "reads": "C", "on": "CUDA0", "seconds": 0.001}]})");
  const Platform platform = small_gpu(10'000'000);
  check_ms(replay_checked(platform, workload, {.scheduler = "eager"})["makespan_s"], 22);
  check_ms(replay_checked(platform, workload, {.scheduler = "eager"}, waiting_driver)["makespan_s"], 22 + 0.25 + 5.01);
}

BOOST_AUTO_TEST_CASE(a_starpu_driver_wins_every_other_task_that_a_core_releases) {
  const std::string tasks = R"({"id": "a", "on": "CPU0", "seconds": 0.001}, {"id": "b", "after": "a", "seconds": 0.001},
      {"id": "c", "after": "b", "on": "CPU0", "seconds": 0.001}, {"id": "d", "after": "c", "seconds": 0.001})";
  const Json runs = run(round_platform(2, 1), tasks, "eager", waiting_driver)["runs"];
  BOOST_TEST(runs["b"]["worker"] == "CUDA0");
  BOOST_TEST(runs["d"]["worker"] == "CPU0");
  BOOST_TEST(run(round_platform(2, 1), tasks)["runs"]["b"]["worker"] == "CPU0");
}

BOOST_AUTO_TEST_CASE(the_bounds_are_the_longest_chain_and_the_best_split_of_the_work) {
  // One core and one GPU. The GPU takes both x (2 ms) and a fifth of the 10 ms that the y need on either.
  const Json result = run(round_platform(2, 1), R"({"id": "x1", "seconds": {"CPU": 0.1, "CUDA": 0.001}},
      {"id": "x2", "after": "x1", "seconds": {"CPU": 0.1, "CUDA": 0.001}}, {"id": "y1", "seconds": 0.005}, {"id": "y2", "seconds": 0.005})");
  check_ms(result["critical_path_bound_s"], 5);
  BOOST_CHECK_CLOSE(result["area_bound_s"].get<double>(), 6e-3, 0.1);
}

BOOST_AUTO_TEST_CASE(models_give_durations_first_calls_and_a_warning_when_extrapolated) {
  const KernelModels kernels{{{.kernel = "k",
                               .device = "CPU",
                               .history = {{.bytes = 1'000'000, .mean_s = 1e-3, .count = 9}},
                               .power = PowerLaw{1e-9, 1, 0, 1000, 1'000'000},
                               .first_call_s = 0.1}}};
  const Json result = run(round_platform(1, 0), R"({"id": "a", "kernel": "k", "reads": "A"},
                                                    {"id": "b", "kernel": "k", "reads": ["A", "B"]})",
                          "eager", kernels);
  check_ms(result["makespan_s"], 100 + 1 + 2);
  BOOST_TEST(contains(result["warnings"].dump(), "extrapolated"));
}

BOOST_AUTO_TEST_CASE(a_seed_draws_durations_around_their_mean) {
  const KernelModels kernels{
      {{"sgemm", "CPU", Origin::Measured, {{.bytes = 12, .mean_s = 1, .deviation_s = 0.3, .count = 9}}}}};
  const auto makespan = [&](std::uint64_t seed) {
    return replay_checked(round_platform(1, 0), generate("gemm:tiles=10,tile=1"), {.seed = seed}, kernels)["makespan_s"]
        .get<double>();
  };
  BOOST_TEST(makespan(1) != makespan(2));
  BOOST_TEST(makespan(1) == makespan(1));
  BOOST_CHECK_CLOSE(makespan(1), 1000, 4); // The sum's deviation is 0.95%.
}

BOOST_AUTO_TEST_CASE(a_gpu_takes_a_core_and_works_once_under_two_names) {
  Platform platform = round_platform(2, 1);
  platform.hosts.push_back({.name = "OpenCL0", .same_as = "CUDA0"});
  check_ms(
      run(platform,
          R"({"id": 1, "seconds": 0.001}, {"id": 2, "seconds": 0.001}, {"id": 3, "seconds": 0.001})")["makespan_s"],
      2);
}

BOOST_AUTO_TEST_CASE(a_task_that_cannot_run_is_named_with_its_cause) {
  const auto fails = [](const std::string& task, ExitCode code, const std::vector<std::string>& parts) {
    check_error([&] { run(small_gpu(1'500'000), task); }, code, parts);
  };
  fails(R"({"id": "t", "kernel": "fft"})", ExitCode::NotCalibrated, {"'t'", "'fft'", "nodetwin-calibrate"});
  fails(R"({"id": "t", "seconds": {"OpenCL": 1}})", ExitCode::BadInput, {"w.json:3", "'t'", "no worker"});
  fails(R"({"id": "t", "seconds": 1, "on": "CUDA10"})", ExitCode::BadInput, {"CUDA10"});
  fails(R"({"id": "t", "seconds": {"CUDA": 1}, "reads": ["A", "B"]})", ExitCode::BadInput, {"does not fit"});
  fails(R"({"id": "t", "copy": {"data": "A", "to": "CUDA3"}})", ExitCode::BadInput, {"'t'", "CUDA3"});
  fails(R"({"id": "t", "seconds": 1e300})", ExitCode::BadInput, {"limit"});
}

BOOST_AUTO_TEST_SUITE_END()
