#include "simplatform/formats/store.hpp"
#include "tests/calibrator/calibrated.hpp"

#include <csignal>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_FIXTURE_TEST_SUITE(folder_test, Calibrated)

const std::string calibrate = "nodetwin-calibrate --backend none --quick -o p";

std::string on(const std::string& machine) {
  return "HWLOC_SYNTHETIC='" + machine + "' " + calibrate;
}

BOOST_AUTO_TEST_CASE(a_machine_without_devices_gives_a_valid_platform_and_says_so) {
  check_failure(run("CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS=/nonexistent nodetwin-calibrate -o p"), ExitCode::Done,
                {"CPU-only"});
  BOOST_TEST(load().platform.name == "p");
  BOOST_TEST(!load().platform.hosts_of(HostKind::Cpu).empty());
  BOOST_TEST(run("ls -A").out == "p\n");
  BOOST_TEST(run("grep -r -e HostName -e UUID -e Serial -e Address p").code == 1);
}

BOOST_AUTO_TEST_CASE(the_calibrator_links_no_simulator_and_no_blas) {
  const Outcome outcome = run("ldd $(which nodetwin-calibrate)");
  BOOST_TEST(contains(outcome.out, "hwloc"));
  for (const char* library : {"simgrid", "blas", "cusolver", "libcuda"})
    BOOST_TEST(!contains(outcome.out, library), library);
}

BOOST_AUTO_TEST_CASE(a_second_run_reuses_the_folder_with_its_edits) {
  BOOST_TEST(run(calibrate + " --json").json()["measured"] == true);
  run("echo '<!-- mine -->' >> p/platform.xml; mv p moved; mv moved p");
  const Outcome second = run(calibrate);
  BOOST_TEST(contains(second.out, "Reused"), second.out);
  BOOST_TEST(contains(file("platform.xml"), "mine"));
}

BOOST_AUTO_TEST_CASE(force_measures_and_keeps_edits_and_other_files) {
  run(calibrate + "; echo '<!-- mine -->' >> p/platform.xml; echo note > p/NOTES");
  check_failure(run(calibrate + " --force"), ExitCode::Done, {"earlier/1"});
  BOOST_TEST(!contains(file("platform.xml"), "mine"));
  BOOST_TEST(contains(file("earlier/1/platform.xml"), "mine"));
  BOOST_TEST(file("NOTES") == "note\n");
}

BOOST_AUTO_TEST_CASE(other_hardware_is_named_and_measured) {
  run(on("pack:1 core:2 pu:1"));
  check_failure(run(on("pack:1 core:4 pu:1")), ExitCode::Done, {"hardware changed", "4 hardware threads", "earlier/1"});
  BOOST_TEST(load().platform.hosts_of(HostKind::Cpu).size() == 4);
}

BOOST_AUTO_TEST_CASE(a_damaged_platform_is_measured_again) {
  run(calibrate + "; echo '{' > p/measurements.json");
  check_failure(run(calibrate), ExitCode::Done, {"damaged", "measurements.json"});
  BOOST_TEST(load().measurements.has_value());
}

BOOST_AUTO_TEST_CASE(numa_nodes_without_cores_are_memory_only) {
  run(on("pack:1 [numa(memory=64MB)] [numa(memory=64MB)] core:2 pu:2") + " --json").json();
  const Calibration calibration = load();
  BOOST_TEST(calibration.measurements->nodes.at(0).cores.size() == 2);
  BOOST_TEST(calibration.measurements->nodes.at(1).cores.empty());
  BOOST_TEST(calibration.platform.find_link("RAM1-RAM") != nullptr);
}

BOOST_AUTO_TEST_CASE(what_is_not_a_platform_is_never_overwritten) {
  scratch.write("p/platform.xml", "<platform>someone else's</platform>");
  check_failure(run(calibrate + " --force"), ExitCode::BadInput, {"not a platform folder"});
  check_failure(run(calibrate + "/platform.xml"), ExitCode::BadInput, {"not a folder"});
  check_failure(run(calibrate + "/platform.xml/below"), ExitCode::BadInput, {"is a file"});
  BOOST_TEST(run("find . -type f | xargs cat").out == "<platform>someone else's</platform>");
}

BOOST_AUTO_TEST_CASE(bad_options_are_refused_before_anything_is_written) {
  check_failure(run(calibrate + " --full"), ExitCode::BadInput, {"--quick", "--full"});
  check_failure(run("nodetwin-calibrate --backend cuda,vulkan -o p"), ExitCode::BadInput, {"vulkan"});
  check_failure(run("nodetwin-calibrate --name ../up"), ExitCode::BadInput, {"-o"});
  check_failure(run("nodetwin-calibrate kernels --tiles 0 -o p"), ExitCode::BadInput, {"--tiles"});
  check_failure(run("nodetwin-calibrate pingpong RAM RAM0"), ExitCode::BadInput, {"two different"});
  BOOST_TEST(fs::is_empty(scratch.path()));
}

BOOST_AUTO_TEST_CASE(of_eight_calibrators_at_once_one_measures) {
  const Outcome outcome = run("for i in 1 2 3 4 5 6 7 8; do " + calibrate +
                              " > out$i & done; wait; cat out? | grep -c Wrote; cat out? | grep -c Reused");
  BOOST_TEST(outcome.out == "1\n7\n");
  BOOST_TEST(run("for i in 1 2 3 4 5 6 7 8; do (" + calibrate +
                 " --force --name n$i >/dev/null || echo failed) & done; wait; ls p/earlier | wc -l")
                 .out == "8\n");
  BOOST_TEST(load().platform.name.starts_with("n"));
}

BOOST_AUTO_TEST_CASE(a_disk_that_takes_no_more_leaves_the_old_platform) {
  run(calibrate);
  const std::string before = file("platform.xml");
  const Outcome outcome = run("(trap '' XFSZ; ulimit -f 1; " + calibrate + " --force --name new)");
  check_failure(outcome, ExitCode::MachineFailed, {"cannot write", "left as it was"});
  BOOST_TEST(file("platform.xml") == before);
  BOOST_TEST(run("ls -A").out == "p\n");
}

/// A child writes two platforms in turn. Whenever it dies, the matrices must belong to the XML.
BOOST_AUTO_TEST_CASE(a_kill_at_any_moment_leaves_one_whole_platform) {
  std::array<Calibration, 2> platforms{Calibration{round_platform(1, 1)}, Calibration{round_platform(1, 2)}};
  for (Calibration& calibration : platforms)
    calibration.matrices = matrices_of(calibration.platform, Origin::Measured);
  for (int delay_us = 0; delay_us < 20'000; delay_us += 700) {
    Warnings warnings;
    fs::remove_all(scratch / "p/earlier");
    save_calibration(platforms[0], scratch / "p", warnings);
    const pid_t child = fork();
    if (child == 0) {
      for (std::size_t turn = 1;; ++turn)
        save_calibration(platforms.at(turn % 2), scratch / "p", warnings);
    }
    std::this_thread::sleep_for(std::chrono::microseconds(delay_us));
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    const std::size_t which = load().platform.hosts_of(HostKind::Cuda).size() - 1;
    for (const auto& [name, content] : folder_files(platforms.at(which)))
      BOOST_TEST(file(name) == content);
  }
}

BOOST_AUTO_TEST_CASE(kernels_join_a_platform_without_touching_its_edits) {
  run(calibrate + "; echo '<!-- mine -->' >> p/platform.xml");
  const Outcome outcome = run("nodetwin-calibrate kernels --backend none --tiles 32,64 -o p");
  if (contains(outcome.err, "install OpenBLAS"))
    return check_failure(outcome, ExitCode::MachineFailed, {"no kernel"});
  BOOST_TEST_REQUIRE(outcome.code == 0, outcome.err);
  BOOST_TEST(contains(file("platform.xml"), "mine"));
  const KernelModels kernels = load().kernels;
  BOOST_TEST(kernels.models.size() == 14);
  BOOST_TEST(Predictor(kernels).predict("dgemm", "CPU0", 3 * 64 * 64 * 8).value().flops == 2 * 64 * 64 * 64);
  BOOST_TEST(Predictor(kernels).predict("sstencil", "CPU0", 6 * 32 * 32 * 4).value().flops == 9 * 32 * 32);
  run(calibrate + " --force");
  BOOST_TEST(load().kernels.models.size() == 14);
  check_failure(run("HWLOC_SYNTHETIC='core:3 pu:7' nodetwin-calibrate kernels --backend none -o p"), ExitCode::BadInput,
                {"21 hardware threads"});
}

BOOST_AUTO_TEST_SUITE_END()
