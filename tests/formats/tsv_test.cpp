#include "simplatform/formats/tsv.hpp"
#include "tests/support/samples.hpp"

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(tsv_test)

Text sample() {
  return sample_text("formats/format-1/bandwidth.tsv");
}

BOOST_AUTO_TEST_CASE(what_is_written_reads_back_the_same) {
  std::mt19937 random(3);
  for (int round = 0; round < 50; ++round) {
    const Platform platform = random_platform(random);
    const Matrices matrices = matrices_of(platform, static_cast<Origin>(round % 3));
    for (const auto& [matrix, quantity] :
         {std::pair{matrices.bandwidth_Bps, Quantity::Bandwidth}, {matrices.latency_s, Quantity::Latency}}) {
      const Matrix again = read_matrix_tsv({"m", write_matrix_tsv(matrix, quantity)}, quantity);
      check_same_matrix(again, matrix);
      BOOST_TEST((again.origin == matrix.origin));
    }
    const std::string affinity = write_affinity_tsv(affinity_of(platform));
    BOOST_TEST(write_affinity_tsv(read_affinity_tsv({"a", affinity})) == affinity);
  }
}

BOOST_AUTO_TEST_CASE(a_matrix_reads_as_people_save_it) {
  const Matrix clean = read_matrix_tsv(sample(), Quantity::Bandwidth);
  BOOST_TEST(clean.at(1, 0).value() == 2e9);
  for (const char* separator : {"  ", ";", ",", ", ", "\"\t\""})
    check_same_matrix(read_matrix_tsv(edited(sample(), "\t", separator), Quantity::Bandwidth), clean);
  for (const auto& [from, to] : std::vector<std::pair<std::string, std::string>>{
           {"\n", "\r\n\t\t\r\n"}, {"GB/s", "My machine, May\ngb/s"}, {"CUDA0", "cuda0"}, {"0.9", "0.9 # slow"}})
    check_same_matrix(read_matrix_tsv(edited(sample(), from, to), Quantity::Bandwidth), clean);
  BOOST_TEST(read_matrix_tsv(edited(sample(), "GB/s", "MB/s"), Quantity::Bandwidth).at(1, 0).value() == 2e6);
}

BOOST_AUTO_TEST_CASE(a_damaged_matrix_names_its_line_and_cause) {
  const auto check = [](const Text& text, const std::vector<std::string>& parts) {
    check_error([&] { read_matrix_tsv(text, Quantity::Bandwidth); }, ExitCode::BadInput, parts);
  };
  for (const char* figure : {"0", "-3", "nan", "inf", "0,9", "fast"})
    check(edited(sample(), "0.9", figure), {"bandwidth.tsv:3: ", figure});
  check(edited(sample(), "\nCUDA0", "\nRAM"), {":4: ", "two rows"});
  check(cut_at(sample(), "OpenCL0\t1.5"), {"cut short"});
  check(cut_at(sample(), "6\t-\n"), {":5: ", "2 cells"});
  check(edited(sample(), "GB/s", "us"), {":2: ", "bandwidth"});
  check({"f", ""}, {"no header"});
}

BOOST_AUTO_TEST_CASE(a_damaged_affinity_names_its_line_and_cause) {
  const Text affinity = sample_text("formats/format-1/affinity.tsv");
  check_error([&] { read_affinity_tsv(edited(affinity, "OpenCL0", "CUDA0")); }, ExitCode::BadInput,
              {":3: ", "two rows"});
  check_error([&] { read_affinity_tsv(cut_at(affinity, "CPU1")); }, ExitCode::BadInput, {":2: ", "cut short"});
}

BOOST_AUTO_TEST_SUITE_END()
