#include "tests/support/support.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(real_traces_test)

double makespan_s(const fs::path& host, const std::string& trace, const std::string& settings = "") {
  return shell(fmt::format("nodetwin replay --json '{}/platform' {} {}", host.string(), trace, settings))
      .json()["makespan_s"];
}

BOOST_AUTO_TEST_CASE(each_trace_replays_to_its_real_span_on_its_own_host) {
  const std::optional<fs::path> data = outside_data();
  if (!data)
    return;
  std::size_t traces = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(*data / "traces"))
    if (file.string().ends_with(".sync.json.gz")) {
      const Json result =
          shell(fmt::format("nodetwin replay --json '{}/platform' '{}'", file.parent_path().string(), file.string()))
              .json();
      BOOST_TEST(std::abs(result["makespan_s"].get<double>() / result["real_span_s"].get<double>() - 1) < 0.12, file);
      ++traces;
    }
  BOOST_TEST(traces >= 24U);
}

/// A missing or a false edge shows once copies or kernels change their pace.
BOOST_AUTO_TEST_CASE(inferred_waits_give_what_the_recorded_ones_give) {
  const std::optional<fs::path> data = outside_data();
  if (!data)
    return;
  for (const std::string program : {"resnet18-infer.prefetch", "weight-streaming.pinned", "small-gemms.4-streams"})
    for (const char* change : {"--set '*.bandwidth=0.1x'", "--set '*@CUDA.speed=0.1x'"}) {
      const fs::path host = *data / "traces/host-b";
      const std::string recorded = fmt::format("'{}/{}.sync.json.gz'", host.string(), program);
      const std::string hidden = "<(zcat " + recorded + " | sed s/cuda_sync/hidden/)";
      BOOST_TEST(std::abs(makespan_s(host, hidden, change) / makespan_s(host, recorded, change) - 1) < 0.03,
                 program << " " << change);
    }
}

BOOST_AUTO_TEST_SUITE_END()
