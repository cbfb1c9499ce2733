#include "tests/support/support.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_FIXTURE_TEST_SUITE(example_test, Scratch)

BOOST_AUTO_TEST_CASE(the_example_runs_on_eight_gpus_and_other_ways_of_linking_are_refused) {
  if (!has_program("nvcc"))
    return;
  const Outcome built = run("set -e; nvcc -c '" + (source_dir() / "examples/cuda/stencil.cu").string() +
                            "' -o s.o\n"
                            "nvcc -cudart shared s.o -o shared; nvcc s.o -o static\n"
                            "c++ -shared -x c /dev/null -o libcublas.so; nvcc -cudart shared s.o -Xlinker "
                            "--no-as-needed -L. -lcublas -o blas");
  BOOST_TEST_REQUIRE(built.code == 0, built.err);
  const auto makespan_on = [&](const std::string& gpus) {
    const Outcome outcome =
        run("nodetwin run h800x8 --drop-bytes --kernel 'stencil*=4ns/block' --result r.json --set gpus=" + gpus +
            " -- ./shared");
    BOOST_TEST(contains(outcome.out, "50 steps on " + gpus + " GPU"), outcome.err);
    return Json::parse(read("r.json"))["makespan_s"].get<double>();
  };
  BOOST_CHECK_CLOSE(makespan_on("1"), 50 * 32 * 8192 * 4e-9 + 2 * 256 * MiB / 55.2e9, 1);
  BOOST_TEST(makespan_on("8") < makespan_on("1") / 5);
  check_failure(run("nodetwin run h100 -- ./static"), ExitCode::BadInput, {"-cudart shared"});
  check_failure(run("nodetwin run h100 -- ./blas"), ExitCode::BadInput, {"cuBLAS", "record"});
}

BOOST_AUTO_TEST_SUITE_END()
