#include "simplatform/base/text.hpp"
#include "tests/support/support.hpp"

#include <dlfcn.h>

#include <map>
#include <set>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_FIXTURE_TEST_SUITE(conformance_test, Scratch)

struct Observation {
  std::string answer;
  std::string documented;
};
using Observations = std::map<std::string, Observation>;

Observations observations_in(const std::string& output) {
  Observations observations;
  for (const Line& line : split_lines(output)) {
    const std::vector<std::string_view> cells = split(line.text, "\t");
    BOOST_TEST_REQUIRE(cells.size() == 3U, line.text);
    const Observation observation{std::string(cells[1]), std::string(cells[2])};
    BOOST_TEST(observations.emplace(cells[0], observation).second, "two observations are named " << cells[0]);
  }
  return observations;
}

/// A real GPU's answer counts for more than the documentation's.
std::vector<std::string> differences(const Observations& ours, const std::vector<Observations>& real_runs) {
  std::multimap<std::string, std::string> expected;
  for (const Observations& real : real_runs)
    for (const auto& [name, observation] : real)
      expected.emplace(name, observation.answer);
  for (const auto& [name, observation] : ours)
    if (!expected.contains(name) && observation.documented != "open")
      expected.emplace(name, observation.documented);
  std::vector<std::string> found;
  for (const auto& [name, answer] : expected) {
    const std::string given = ours.contains(name) ? ours.at(name).answer : "missing";
    if (given != answer)
      found.push_back(name + " is " + given + ", not " + answer);
  }
  return found;
}

std::vector<Observations> real_runs_under(int release) {
  std::vector<Observations> runs;
  const fs::path folder = source_dir() / "tests/live/conformance/real" / ("cuda-" + std::to_string(release));
  for (const fs::directory_entry& file : fs::directory_iterator(folder))
    runs.push_back(observations_in(read_text(file.path()).content));
  return runs;
}

std::string program(const std::string& name) {
  return "'" + (build_dir() / "tests/bin" / name).string() + "'";
}

/// The names of CUDA's calls among the symbols that the command lists.
std::set<std::string> calls_listed_by(const std::string& command) {
  const Outcome listed = shell(command);
  BOOST_TEST_REQUIRE(listed.code == 0, listed.err);
  std::set<std::string> calls;
  for (const Line& line : split_lines(listed.out))
    if (const std::string_view name = split(line.text, " @").front();
        name.starts_with("cuda") || name.starts_with("__cuda"))
      calls.emplace(name);
  return calls;
}

BOOST_AUTO_TEST_CASE(the_stand_in_answers_as_real_gpus_do_or_else_as_cuda_is_documented) {
  const std::string start = "nodetwin run h100 --kernel spin=40ms --kernel empty=2us -- " + program("conformance");
  const Outcome outcome =
      run("set -e; subjects=$(" + start + " --subjects); for s in $subjects; do " + start + " $s; done");
  BOOST_TEST_REQUIRE(outcome.code == 0, outcome.err);
  const Observations ours = observations_in(outcome.out);
  BOOST_TEST(ours.size() > 400U);
  std::vector<Observations> real_runs = real_runs_under(13);
  BOOST_TEST(!real_runs.empty());
  if (NODETWIN_CUDA_RELEASE < 13) {
    for (Observations& real : real_runs)
      std::erase_if(real, [](const auto& observation) { return !observation.first.starts_with("cublas"); });
    std::ranges::move(real_runs_under(12), std::back_inserter(real_runs));
  }
  // Older headers lack some of the calls, and a build may lack cuBLAS.
  if (NODETWIN_CUDA_RELEASE < 13 || !ours.contains("cublas-handles: the last wait"))
    for (Observations& real : real_runs)
      std::erase_if(real, [&](const auto& observation) { return !ours.contains(observation.first); });
  for (const std::string& difference : differences(ours, real_runs))
    BOOST_ERROR(difference);
}

BOOST_AUTO_TEST_CASE(a_real_answer_overrules_the_documentation_and_settles_an_open_one) {
  const Observations ours = observations_in("a\t1\t2\nb\t1\topen\nc\t1\t1\n");
  BOOST_TEST(differences(ours, {}) == std::vector<std::string>{"a is 1, not 2"});
  const std::vector<std::string> expected{"b is 1, not 3", "d is missing, not 4"};
  BOOST_TEST(differences(ours, {observations_in("a\t1\t2\nb\t3\topen\nd\t4\t4\n")}) == expected);
}

BOOST_AUTO_TEST_CASE(every_call_that_the_stand_in_offers_is_made) {
  if (NODETWIN_CUDA_RELEASE < 13) // Older headers lack some of the calls.
    return;
  const std::string objects = (build_dir() / "tests/cudart-objects.txt").string();
  const std::set<std::string> offered = calls_listed_by("xargs -d '\\n' nm -P -g --defined-only < '" + objects + "'");
  const std::set<std::string> made =
      calls_listed_by("nm -P -D -u " + program("conformance") + " " + program("cuda-12-cases"));
  BOOST_TEST(offered.size() > 150U);
  for (const std::string& call : offered)
    BOOST_TEST(made.contains(call), "no observation calls " << call);
}

BOOST_AUTO_TEST_CASE(the_stand_in_has_the_real_librarys_symbols_and_error_texts) {
  const fs::path stand_in =
      build_dir() / "lib/nodetwin/cudart" / ("libcudart.so." + std::to_string(NODETWIN_CUDA_RELEASE));
  const std::set<std::string> ours = calls_listed_by("nm -P -D --defined-only '" + stand_in.string() + "'");
  for (const std::string& call : calls_listed_by("nm -P -D --defined-only '" NODETWIN_REAL_CUDART "'"))
    BOOST_TEST(ours.contains(call), "the stand-in lacks " << call);

  // These two calls need no driver.
  void* real = dlopen(NODETWIN_REAL_CUDART, RTLD_NOW);
  BOOST_TEST_REQUIRE(real != nullptr);
  const auto real_text = [&](const char* call, int code) -> std::string {
    return reinterpret_cast<const char* (*)(int)>(dlsym(real, call))(code);
  };
  const Outcome told = run("nodetwin run h100 -- " + program("rule-cases") + " error-texts");
  int code = 0;
  for (const Line& line : split_lines(told.out)) {
    const std::vector<std::string_view> cells = split(line.text, "\t");
    BOOST_TEST(cells.at(0) == real_text("cudaGetErrorName", code));
    BOOST_TEST((cells.at(1) == cells.at(0) || cells.at(1) == real_text("cudaGetErrorString", code)), line.text);
    ++code;
  }
  BOOST_TEST(code == 1000);
}

BOOST_AUTO_TEST_CASE(nvcc_compiles_the_programs_kernels) {
  if (!has_program("nvcc"))
    return;
  const std::string root = source_dir().string();
  const Outcome built = run("nvcc -std=c++17 -I'" + root + "' -c '" + root + "/tests/live/conformance/kernels.cu'");
  BOOST_TEST(built.code == 0, built.err);
}

BOOST_AUTO_TEST_SUITE_END()
