#include "tests/machines/machines.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_FIXTURE_TEST_SUITE(smpi_test, Machines)

BOOST_AUTO_TEST_CASE(plain_smpirun_agrees_with_transfer) {
  if (!has_program("smpicc"))
    return;
  BOOST_TEST_REQUIRE(run("smpicc '" + (source_dir() / "examples/mpi/send.c").string() + "' -o send").code == 0);
  make("compose --gpu a100-sxm --count 2 --nodes 2 --network 200Gb/s");
  run("nodetwin export p --to smpi -o smpi");
  const Outcome sent = run("smpirun -platform smpi/platform.xml -hostfile smpi/hostfile -np 4 ./send");
  const std::vector<Line> lines = split_lines(sent.out);
  BOOST_TEST_REQUIRE(lines.size() == 3U, sent.err);
  for (const Line& line : lines) {
    const std::vector<std::string_view> words = split(line.text, " ");
    const Json copy = run("nodetwin transfer p --json n0/CUDA0:" + std::string(words.at(0)) + ":32MiB").json();
    BOOST_CHECK_CLOSE(parse_number(words.at(1)), copy["transfers"][0]["end_s"].get<double>(), 0.5);
  }
  BOOST_TEST(run("smpirun -platform smpi/platform.xml -hostfile smpi/hostfile.cores -np 20 ./send").code == 0);
}

BOOST_AUTO_TEST_SUITE_END()
