#include "tests/support/round_case.hpp"

#include <fmt/core.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(foreign_files_test)

struct Imports : RoundCase {
  Imports() { run("cp -r '" + (source_dir() / "tests/commands/fixtures").string() + "'/* ."); }

  Json import(const std::string& source) const { return run("rm -rf p; nodetwin import --json -o p " + source).json(); }
  /// Of the first of these copies, which all have 1 GB.
  double rate_GBps(const std::string& copies) const {
    return 1 / run("nodetwin transfer p --json $(printf '%s:1GB ' " + copies + ")")
                   .json()["transfers"][0]["end_s"]
                   .get<double>();
  }
};

BOOST_FIXTURE_TEST_CASE(every_total_that_nvbandwidth_measured_comes_back, Imports) {
  import("nvb-two-way-total.txt");
  BOOST_CHECK_CLOSE(rate_GBps("RAM:CUDA0 RAM:CUDA1 CUDA0:RAM CUDA1:RAM"), 20, 1);
  BOOST_CHECK_CLOSE(rate_GBps("RAM:CUDA0 RAM:CUDA1"), 50, 1);
  BOOST_CHECK_CLOSE(rate_GBps("CUDA0:RAM CUDA1:RAM"), 35, 1);
  BOOST_CHECK_CLOSE(rate_GBps("RAM:CUDA0 CUDA0:RAM"), 40, 1);
}

BOOST_FIXTURE_TEST_CASE(the_two_way_write_table_turned_round_in_version_0_6, Imports) {
  const auto table = [](const std::string& test, int upper, int lower) {
    return fmt::format(
        "Running device_to_device_{0}_ce.\nmemcpy CE GPU(row) <-> GPU(column) bandwidth (GB/s)\n 0 1\n 0 N/A {1}.00\n"
        " 1 {2}.00 N/A\n\nSUM device_to_device_{0}_ce {3}.00\n\n",
        test, upper, lower, upper + lower);
  };
  write("peers.txt", read("nvb-no-device-list.txt") + table("memcpy_write", 200, 200) +
                         table("bidirectional_memcpy_write", 100, 160));
  const auto from_gpu_0 = [&] {
    const Json copies = run("nodetwin transfer p --json CUDA0:CUDA1:1GB CUDA1:CUDA0:10GB").json();
    return 1 / copies["transfers"][0]["end_s"].get<double>();
  };
  import("peers.txt");
  BOOST_CHECK_CLOSE(from_gpu_0(), 160, 1);
  import("<(sed s/v0.10.0/v0.5/ peers.txt)");
  BOOST_CHECK_CLOSE(from_gpu_0(), 100, 1);
}

BOOST_FIXTURE_TEST_CASE(gpus_are_counted_from_the_columns_or_from_the_mpi_builds_lines, Imports) {
  BOOST_TEST(import("nvb-no-device-list.txt")["nodes"].size() == 3U);
  write("mpi.txt", "Process 0 (a): device 0: Toy GPU (0000:01:00)\nProcess 1 (a): device 1: Toy GPU (0000:02:00)\n" +
                       read("nvb-no-device-list.txt"));
  BOOST_TEST(import("mpi.txt")["nodes"].size() == 3U);
  BOOST_TEST(contains(read("p/platform.xml"), "Toy GPU"));
}

BOOST_FIXTURE_TEST_CASE(what_nvbandwidth_did_not_measure_is_said_and_not_invented, Imports) {
  check_told(import("nvb-no-port-limit.txt")["notes"], {"not measured", "peers"});
  BOOST_TEST(!contains(read("p/measurements.json"), std::to_string(512 * MiB)));
}

BOOST_FIXTURE_TEST_CASE(one_bad_starpu_model_does_not_refuse_the_rest, Imports) {
  run("cp -r '" + (source_dir() / "tests/interchange/fixtures/starpu").string() +
      "' s; chmod -R u+w s\n"
      "head -c 400 s/codelets/45/scale.duo > s/codelets/45/cut.duo; ln -s nowhere s/codelets/45/gone.duo");
  const Json result = import("s");
  BOOST_TEST(result["kernels"] == Json({"fill", "scale"}));
  check_told(result["notes"], {"cut.duo"});
  check_told(result["notes"], {"gone.duo"});
}

BOOST_FIXTURE_TEST_CASE(hwloc_shows_amd_partitioned_and_unnamed_gpus, Imports) {
  BOOST_TEST(import("hwloc-amd-vga-class.xml")["nodes"].size() == 2U);
  const Json partitioned = import("hwloc-partitioned-gpu.xml");
  if (partitioned["nodes"].size() != 4U)
    check_told(partitioned["notes"], {"3", "partition"});
  import("hwloc-unnamed-gpu.xml");
  BOOST_TEST(contains(read("p/platform.xml"), "NVIDIA GPU 10de:1db1"));
}

BOOST_FIXTURE_TEST_CASE(a_starpu_export_counts_the_kinds_that_starpu_1_4_knows, Imports) {
  run("nodetwin export m.xml --to starpu --host h -o out");
  for (const std::string kind : {"MPI_MS", "TCPIP_MS", "HIP", "SYCL"})
    BOOST_TEST(contains(read("out/bus/h.config"), "0 # Number of " + kind), read("out/bus/h.config"));
}

BOOST_FIXTURE_TEST_CASE(starpu_traces_of_unusual_runs_are_understood_or_refused, Imports) {
  const auto job = [](const std::string& id, int worker) {
    return fmt::format("Name: k\nJobId: {}\nWorkerId: {}\nMemoryNode: 1\nStartTime: {}\nEndTime: {}\n\n", id, worker,
                       worker + 1, worker + 2);
  };
  write("two-workers.rec", job("1", 0) + job("2", 1));
  BOOST_CHECK_CLOSE(makespan_ms("two-workers.rec"), 2, 1e-3);
  write("mpi.rec", job("0_1", 0));
  check_failure(run("nodetwin replay m.xml mpi.rec"), ExitCode::BadInput, {"several processes"});
  check_failure(run("nodetwin replay m.xml start-before-submit.rec"), ExitCode::BadInput,
                {"starts before it is submitted"});
}

BOOST_FIXTURE_TEST_CASE(workflows_replay_whatever_their_files_name, Imports) {
  for (const std::string file : {"workflow.dax", "workflow-wfcommons.json", "<(cat workflow.dax)"})
    BOOST_CHECK_CLOSE(run("nodetwin replay h100 --json " + file).json()["makespan_s"].get<double>(), 5, 1);
}

BOOST_FIXTURE_TEST_CASE(affinity_takes_any_line_end_and_order_of_columns, Imports) {
  run("nodetwin compose --gpu h200 --count 2 --sockets 2 --cores 4 -o p");
  const std::string clean = run("nodetwin show p").out;
  BOOST_TEST(!contains(clean, "RAM-1"));
  run(R"(awk -F'\t' '!/^#/ {printf "%s\t%s\t%s\r", $3, $1, $2}' p/affinity.tsv > a; mv a p/affinity.tsv)");
  BOOST_TEST(run("nodetwin show p").out == clean);
}

BOOST_AUTO_TEST_SUITE_END()
