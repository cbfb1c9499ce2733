#include "tests/live/figures.hpp"
#include "tests/support/round_case.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(programs_test)

/// Two GPUs on links of 1 GB/s. The kernel takes 2 ms.
struct Live : RoundCase {
  Live() : RoundCase(round_platform(1, 2)) {}

  Outcome start(const std::string& name, const std::string& options = "m.xml --kernel work=2ms") const {
    return run(fmt::format("nodetwin run {} -- '{}/tests/bin/cuda-cases' {}", options, build_dir().string(), name));
  }
};

BOOST_FIXTURE_TEST_CASE(timers_sleeps_and_polls_follow_simulated_time_the_same_each_run, Live) {
  const Outcome outcome = start("clocks");
  auto told = figures(outcome);
  BOOST_TEST(told["too_early"] == 600);
  BOOST_CHECK_CLOSE(told["events"], 2, 1);
  BOOST_CHECK_CLOSE(told["polled"], 2, 1);
  BOOST_TEST(told["slept"] == 3600);
  BOOST_TEST(contains(outcome.err, "Kernels did not execute"));
  BOOST_TEST(start("clocks").out == outcome.out);
}

BOOST_FIXTURE_TEST_CASE(copies_move_their_bytes_in_the_platforms_time_and_errors_are_cudas, Live) {
  auto told = figures(start("copies"));
  BOOST_CHECK_CLOSE(told["pinned"], 10.01, 0.1);
  BOOST_TEST(told["arrived"] == 1);
  BOOST_TEST((told["past_the_end"] == 1 && told["last_error"] == 1 && told["cleared"] == 0));
  told = figures(start("copies", "h100 --set gpus=2"));
  BOOST_TEST(told["pageable"] > 2 * told["pinned"]);
}

BOOST_FIXTURE_TEST_CASE(simgrid_proper_times_the_copies_too_and_completes_its_trace, Live) {
  const std::string tracing = "--cfg tracing:yes --cfg tracing/uncategorized:yes --cfg tracing/filename:t.paje";
  BOOST_CHECK_CLOSE(figures(start("copies", "m.xml --kernel work=2ms --engine simgrid " + tracing))["pinned"], 10.01,
                    0.1);
  BOOST_TEST(contains(read("t.paje"), "RAM-CUDA0"));
}

BOOST_FIXTURE_TEST_CASE(a_captured_graph_keeps_its_branches_and_its_host_function, Live) {
  auto told = figures(start("graphs"));
  BOOST_CHECK_CLOSE(told["twice"], 4, 2);
  BOOST_TEST(told["host_calls"] == 2);
}

BOOST_FIXTURE_TEST_CASE(threads_wait_side_by_side, Live) {
  BOOST_CHECK_CLOSE(figures(start("threads"))["both"], 10, 1);
}

BOOST_FIXTURE_TEST_CASE(memory_runs_out_where_the_real_one_would_and_costs_none_here, Live) {
  BOOST_TEST(figures(start("memory", "h800x8"))["full"] == 8);
}

BOOST_FIXTURE_TEST_CASE(a_saved_run_replays_gates_and_gives_kernel_times, Live) {
  figures(start("two-grids", "m.xml --kernel 'demo::w*=1us/block' --result base.json --trace t.json"));
  const Json result = Json::parse(read("base.json"));
  BOOST_TEST(result["tasks"] == 2);
  BOOST_CHECK_CLOSE(result["makespan_s"].get<double>(), 4e-3, 0.5);
  BOOST_CHECK_CLOSE(makespan_ms("t.json"), 1e3 * result["makespan_s"].get<double>(), 0.1);
  BOOST_TEST(start("two-grids", "m.xml --kernels t.json --baseline base.json").code == 0);
  BOOST_TEST(start("two-grids", "m.xml --kernels t.json --baseline base.json --set '*.speed=0.5x'").code == 1);
  BOOST_CHECK_CLOSE(figures(start("between-grids", "m.xml --kernels t.json"))["kernel"], 2, 1);
}

BOOST_FIXTURE_TEST_CASE(a_recorded_kernel_loses_what_tracing_added_to_its_blocks, Live) {
  Json trace{{"deviceProperties", {{{"id", 0}, {"name", "A GPU"}, {"numSms", 10}}}}};
  for (const auto& [blocks, start_us, length_us] : {std::tuple{80'000, 0, 1000}, {800'000, 2000, 6500}}) {
    const Json facts{
        {"correlation", blocks}, {"device", 0}, {"stream", 7}, {"grid", {blocks, 1, 1}}, {"block", {256, 1, 1}}};
    const auto add = [&](const char* category, const char* name, int from_us, int duration_us) {
      trace["traceEvents"].push_back({{"ph", "X"},
                                      {"cat", category},
                                      {"name", name},
                                      {"pid", 0},
                                      {"tid", 7},
                                      {"ts", from_us},
                                      {"dur", duration_us},
                                      {"args", facts}});
    };
    add("cuda_runtime", "cudaLaunchKernel", start_us, 4);
    add("kernel", "demo::work", start_us + 7, length_us);
  }
  write("t.json", trace.dump());
  auto told = figures(start("short-blocks", "m.xml --kernels t.json"));
  constexpr double launch_and_wait_ms = 0.0085;
  // A thousand waves of 80 blocks lose 55 ns each. The other kernel is bound by its 80,000 starts of 80 ns.
  BOOST_CHECK_CLOSE(told["few"], 0.945 + launch_and_wait_ms, 0.5);
  BOOST_CHECK_CLOSE(told["many"], 6.4 + launch_and_wait_ms, 0.1);
}

BOOST_FIXTURE_TEST_CASE(kernel_times_from_another_gpu_are_predicted_as_a_replay_predicts_them, Live) {
  figures(start("two-grids", "h100-sxm --kernel work=2ms --trace t.json"));
  figures(start("two-grids", "l4 --kernels t.json --result live.json"));
  const Json live = Json::parse(read("live.json"));
  const Json replayed = run("nodetwin replay l4 t.json --json").json();
  BOOST_TEST(live["carried"]["to"] == "NVIDIA L4");
  // The L4 has 0.45 of the cycles and 0.077 of the memory's rate.
  BOOST_TEST((live["makespan_s"] > 4e-3 / 0.45 && live["makespan_s"] < 4e-3 / 0.077));
  BOOST_CHECK_CLOSE(live["makespan_s"].get<double>(), replayed["makespan_s"].get<double>(), 0.1);
  BOOST_CHECK_CLOSE(live["makespan_range_s"][1].get<double>(), replayed["makespan_range_s"][1].get<double>(), 0.1);
}

BOOST_FIXTURE_TEST_CASE(what_cannot_be_simulated_is_named_and_the_programs_status_is_kept, Live) {
  check_failure(start("two-grids", "m.xml"), ExitCode::NotCalibrated, {"demo::work", "nodetwin-calibrate record"});
  check_failure(start("unsupported"), ExitCode::BadInput, {"cudaIpcCloseMemHandle"});
  BOOST_TEST(start("exit").code == 7);
  BOOST_TEST(start("crash").code == 139);
  BOOST_TEST(
      run("timeout -s INT 0.5 nodetwin run m.xml -- sh -c 'echo $$ > pid; exec tail -f /dev/null'; kill -0 $(cat pid)")
          .code == 1);
}

BOOST_FIXTURE_TEST_CASE(simulation_never_recalibrates, Live) {
  if (!fs::exists(build_dir() / "bin/nodetwin-calibrate"))
    return;
  for (const std::string command : {"nodetwin-calibrate -o p", "sh -c 'nodetwin-calibrate -o p'"})
    check_failure(run("nodetwin run m.xml -- " + command), ExitCode::NotCalibrated, {"never measures"});
  BOOST_TEST(!fs::exists(path() / "p"));
}

BOOST_AUTO_TEST_SUITE_END()
