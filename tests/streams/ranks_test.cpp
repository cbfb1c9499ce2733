#include "tests/streams/traced.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(ranks_test)

/// Four ranks compute for 10 ms, rank 2 for 30, and then reduce 1 GB. The traces say that this ended at 900 ms.
struct Ranks : Scratch {
  Ranks() {
    run("nodetwin compose --gpu h100-sxm --count 4 --nodes 8 --network 100Gb/s -o c");
    for (int rank = 0; rank < 4; ++rank) {
      const double compute_ms = rank == 2 ? 30 : 10;
      TraceWriter trace;
      trace.header["distributedInfo"] = {{"rank", rank}, {"world_size", 4}};
      trace.kernel("step", 7, 0, 0.01, compute_ms);
      trace.wait_until(0.01, compute_ms + 0.012);
      trace.all_reduce(250'000'000, 4, compute_ms + 0.02, 900 - compute_ms);
      write(fmt::format("ranks/{}.json", 3 - rank), trace.text());
    }
  }

  Json replay(const std::string& arguments) const { return run("nodetwin replay c --json " + arguments).json(); }
  double all_reduce_s(int ranks) const {
    return run(fmt::format("nodetwin collective c all-reduce --size 1GB --ranks {} --json", ranks))
        .json()["collectives"][0]["time_s"];
  }
};

BOOST_FIXTURE_TEST_CASE(a_collective_starts_with_its_last_rank_and_takes_the_platforms_time, Ranks) {
  const Json result = replay("ranks");
  BOOST_CHECK_CLOSE(result["makespan_s"].get<double>(), 30e-3 + all_reduce_s(4), 0.5);
  BOOST_TEST(result["straggler"]["rank"] == 2);
  BOOST_CHECK_CLOSE(result["straggler"]["waited_for_s"].get<double>(), 20e-3, 0.5);
}

BOOST_FIXTURE_TEST_CASE(one_rank_stands_for_any_number, Ranks) {
  BOOST_CHECK_CLOSE(replay("ranks --set ranks=32")["makespan_s"].get<double>(), 10e-3 + all_reduce_s(32), 0.5);
  check_told(replay("ranks/3.json")["warnings"], {"only 1 of the 4 ranks"});
  check_failure(run("nodetwin replay c ranks --set ranks=33"), ExitCode::BadInput, {"33 GPUs", "compose"});
}

BOOST_FIXTURE_TEST_CASE(a_collective_without_a_size_keeps_its_time_and_is_counted, Ranks) {
  run("sed -i '/nelems/d' ranks/*");
  const Json result = replay("ranks");
  BOOST_CHECK_CLOSE(result["makespan_s"].get<double>(), 0.9, 0.5);
  check_told(result["warnings"], {"without a size"});
  check_failure(run("nodetwin replay c ranks --set ranks=32"), ExitCode::BadInput, {"no sizes"});
}

BOOST_AUTO_TEST_SUITE_END()
