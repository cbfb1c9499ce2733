#include "tests/streams/traced.hpp"
#include "tests/support/samples.hpp"

#include <sqlite3.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(readers_test)

struct Small : Traced {
  Small() {
    trace.upload("Pinned", 2'000'000, 7, 0, 0.1);
    trace.kernel("void scale<float>(float*)", 7, 0.02, 0.11, 3);
    trace.wait_until(0.03, 3.12);
    clean_ms = replayed_ms();
  }

  double clean_ms = 0;
};

BOOST_FIXTURE_TEST_CASE(a_trace_is_known_by_its_content_in_each_of_its_dialects, Small) {
  BOOST_CHECK_CLOSE(clean_ms, 5.02, 0.5);
  for (const std::string filter : {"gzip", "sed 's/$/\\r/'", "cat <(printf '\\xef\\xbb\\xbf') -",
                                   "sed 's/\"cuda\\([A-Z]\\)/\"hip\\1/; s/Pinned/Host/'",
                                   "sed 's/\"kernel\"/\"Kernel\"/; s/gpu_memcpy/Memcpy/; s/cuda_runtime/Runtime/'",
                                   "sed '1d; 2s/.*/[/; $d'", "sed 's/\"ts\": /\"ts\": 170000000/'"}) {
    run(filter + " < t.json > other.dat");
    BOOST_TEST(std::abs(makespan_ms("other.dat") - clean_ms) < 1e-3, filter);
  }
}

BOOST_FIXTURE_TEST_CASE(a_cut_empty_or_gpu_less_trace_is_refused_with_its_cause, Small) {
  const auto check_refused = [&](const std::string& made_by, const std::string& cause) {
    check_failure(run(made_by + " > bad.json; nodetwin replay m.xml bad.json"), ExitCode::BadInput,
                  {"bad.json", cause});
  };
  check_refused("head -c 700 t.json", "cut short");
  check_refused("gzip < t.json | head -c -30", "cut short");
  check_refused("true", "empty");
  check_refused("sed 's/\"kernel\"/\"cpu_op\"/; s/gpu_memcpy/cpu_op/' t.json", "no GPU work");
  check_failure(run("printf 'NVIDIA Tegra Profiler Report ' > r.nsys-rep; nodetwin replay m.xml r.nsys-rep"),
                ExitCode::BadInput, {"nsys export --type sqlite"});
}

BOOST_FIXTURE_TEST_CASE(what_was_dropped_or_guessed_is_counted, Small) {
  trace.kernel("no time", 7, 4, -1000, 0);
  trace.kernel("no launch", 7, 5, 5.01, 1)["args"]["correlation"] = 999;
  replayed_ms();
  const Json result = replay("t.json");
  BOOST_TEST(result["counts"]["events without a time, dropped"] == 1);
  BOOST_TEST(contains(result["counts"].dump(), "without a launch"), result["counts"].dump());
  BOOST_TEST(result["tasks"] == 2);
}

BOOST_FIXTURE_TEST_CASE(an_nsight_export_gives_the_same_run, Small) {
  const std::string seed = sample_text("fuzz/seeds/nsight").content;
  sqlite3* database = nullptr;
  sqlite3_open((*this / "report").c_str(), &database);
  BOOST_TEST(sqlite3_exec(database, seed.substr(seed.find('\n')).c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
  sqlite3_close(database);
  BOOST_CHECK_CLOSE(makespan_ms("report"), clean_ms, 1e-3);
  BOOST_TEST(replay("report")["kernels"][0]["name"] == "scale<float>");
  check_failure(run("head -c 6000 report > cut; nodetwin replay m.xml cut"), ExitCode::BadInput, {"cut"});
}

BOOST_AUTO_TEST_SUITE_END()
