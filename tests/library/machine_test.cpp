#include "simplatform/simplatform.hpp"
#include "tests/support/support.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(machine_test)

BOOST_AUTO_TEST_CASE(a_machine_offers_matrices_affinity_and_times) {
  const Machine machine(source_dir() / "tests/formats/format-1");
  BOOST_TEST(machine.nodes().size() == 3U);
  BOOST_TEST(machine.bandwidth_Bps("cuda0", "RAM") == 2e9);
  BOOST_TEST(machine.latency_s("RAM", "OpenCL0") == 30e-6);
  BOOST_TEST(machine.nearest_ram("CUDA0").at(0) == "RAM");
  BOOST_TEST(machine.nearest_cores("CUDA0").at(0) == "CPU1");
  const TransferRequest upload{"RAM", "CUDA0", 1'000'000};
  BOOST_CHECK_CLOSE(machine.predict(upload, "pageable"), 4040e-6, 1e-9);
  for (int again = 0; again < 2; ++again)
    BOOST_CHECK_CLOSE(machine.simulate({upload, upload}).back().end_s, 2014e-6, 1e-4);
}

BOOST_AUTO_TEST_CASE(errors_cross_the_library_boundary_with_their_codes) {
  check_error([] { const Machine machine("nowhere"); }, ExitCode::NotCalibrated, {"nodetwin-calibrate"});
  check_error([] { Machine("h800x8").simulate({{"RAM", "CUDA8", 1}}); }, ExitCode::BadInput, {"CUDA8"});
}

BOOST_AUTO_TEST_CASE(a_simulation_is_stepped_from_plain_code) {
  Simulation simulation{Machine(source_dir() / "tests/formats/format-1")};
  const TransferRequest upload{"RAM", "CUDA0", 1'000'000};
  const AsyncCopy first = simulation.copy_async(upload);
  int ended = 0;
  const AsyncCopy second = simulation.copy_async(upload).on_completion([&] { ++ended; });
  const auto cancel = simulation.at(1e-3, [&] { ended = 100; });
  BOOST_TEST(!first.wait_for(1e-4));
  cancel();
  first.wait();
  BOOST_TEST((first.test() && !second.test()));
  simulation.run();
  BOOST_TEST(ended == 1);
  BOOST_CHECK_CLOSE(second.get_finish_time(), 2014e-6, 1e-4);
}

BOOST_AUTO_TEST_SUITE_END()
