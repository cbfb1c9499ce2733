#include "tests/support/round_case.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_FIXTURE_TEST_SUITE(default_policy_test, RoundCase)

/// Independent tasks, each from an input of its own to an output.
std::string map_of(int tasks, std::uint64_t bytes, const Json& seconds) {
  Json workload;
  for (int task = 0; task < tasks; ++task) {
    for (const int data : {2 * task, 2 * task + 1})
      workload["data"].push_back({{"id", data}, {"bytes", bytes}});
    workload["tasks"].push_back({{"id", task}, {"reads", 2 * task}, {"writes", 2 * task + 1}, {"seconds", seconds}});
  }
  return workload.dump();
}

BOOST_AUTO_TEST_CASE(it_is_never_far_behind_dmdas_and_eager_on_plain_graphs) {
  write("long.json", map_of(8, 1, {{"CUDA", 1}}));
  write("copy-bound.json", map_of(16, 64 * MiB, {{"CUDA", 1e-4}}));
  write("for-cores.json", map_of(15, 64 * MiB, {{"CUDA", 1e-4}, {"CPU", 2e-3}}));
  for (const std::string run_of :
       {"h800x8 long.json", "h800x8 copy-bound.json", "h100 for-cores.json", "h100 cholesky:tiles=2,tile=256",
        "h800x8 stencil:tiles=8,tile=4096,type=double,steps=10,cuda=0.3ms"}) {
    const auto under = [&](const std::string& policy) {
      return run("nodetwin replay --json " + run_of + " --scheduler " + policy).json()["makespan_s"].get<double>();
    };
    BOOST_TEST(under("twin") <= 1.25 * std::min(under("dmdas"), under("eager")), run_of);
  }
}

BOOST_AUTO_TEST_CASE(a_sweep_varies_a_policys_parameters) {
  write("choice.json", map_of(1, 1'000'000, {{"CUDA", 1e-3}, {"CPU", 4e-3}}));
  const Json points =
      run("nodetwin sweep m.xml choice.json --cpus 1 --scheduler dmda:beta=0,dmda:beta=9 --json").json()["points"];
  BOOST_CHECK_CLOSE(points[0]["makespan_s"].get<double>(), 2.01e-3, 1e-3);
  BOOST_CHECK_CLOSE(points[1]["makespan_s"].get<double>(), 4e-3, 1e-3);
  check_failure(run("nodetwin replay m.xml choice.json --scheduler dmda:gamma=1"), ExitCode::BadInput,
                {"gamma", "beta"});
}

BOOST_AUTO_TEST_CASE(the_summary_names_a_better_policy_exactly_when_there_is_one) {
  for (const std::string gpus : {"2", "8"}) {
    const std::string replay =
        "nodetwin replay h800x8 stencil:tiles=16,tile=4096,type=double,steps=10,cuda=0.35ms --json --set gpus=" + gpus;
    const Json by_default = run(replay).json();
    const double dmdas_s = run(replay + " --scheduler dmdas").json()["makespan_s"];
    const bool is_beaten = dmdas_s < 0.95 * by_default["makespan_s"].get<double>();
    BOOST_TEST_MESSAGE(gpus << " GPUs: dmdas wins: " << is_beaten);
    BOOST_TEST(contains(by_default["notes"].dump(), "--scheduler dmdas") == is_beaten);
  }
}

BOOST_AUTO_TEST_SUITE_END()
