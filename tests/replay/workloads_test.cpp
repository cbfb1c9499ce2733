#include "replay/tasks/generators/generators.hpp"
#include "replay/tasks/readers/dot_reader.hpp"
#include "tests/replay/harness.hpp"

#include <algorithm>
#include <map>

using namespace nodetwin;
using namespace nodetwin::testing;

BOOST_AUTO_TEST_SUITE(workloads_test)

void refuses(const std::string& json, const std::vector<std::string>& parts) {
  check_error([&] { parse_workload(json); }, ExitCode::BadInput, parts);
}

long computing_tasks(const std::string& generator) {
  return std::ranges::count(generate(generator).tasks, TaskKind::Compute, &Task::kind);
}

BOOST_AUTO_TEST_CASE(dependencies_follow_from_reads_writes_streams_and_after) {
  const Workload workload = parse_workload(R"({"tasks": [
      {"id": "w", "writes": ["A"], "seconds": 1, "after": ["last"]}, {"id": "r1", "reads": ["A"], "seconds": 1},
      {"id": "r2", "reads": ["A"], "seconds": 1, "stream": "s"}, {"id": "w2", "writes": ["A"], "seconds": 1},
      {"id": "s", "scratch": ["A"], "seconds": 1, "stream": "s"}, {"id": "last", "seconds": 1}],
      "data": [{"id": "A", "bytes": 8}]})");
  BOOST_TEST(predecessors_of(workload, "w") == "last");
  BOOST_TEST(predecessors_of(workload, "r2") == "w");
  BOOST_TEST(predecessors_of(workload, "w2") == "r1 r2");
  BOOST_TEST(predecessors_of(workload, "s") == "r2");
}

BOOST_AUTO_TEST_CASE(a_file_as_people_type_it_reads_like_a_clean_one) {
  Warnings warnings;
  const Workload workload = parse_workload(
      "// mine\r\n{\"Name\": \"x\", \"Data\": [{\"ID\": 7, \"Bytes\": \"2 KiB\", \"home\": \"cuda0\"}],\r\n"
      "\"TASKS\": [{\"id\": 1, \"Reads\": 7, \"on\": null, \"seconds\": {\"cuda\": \"2ms\"},\r\n"
      "\"colour\": {\"a\": [1]}}, {\"deps\": [1], \"id\": 2, \"flops\": 1e9}]}",
      &warnings);
  BOOST_TEST(workload.data.at(0).bytes == 2048U);
  BOOST_TEST(workload.places[workload.data.at(0).home] == "CUDA0");
  BOOST_TEST(workload.seconds[workload.tasks.at(0).type][0].seconds == 0.002);
  BOOST_TEST(workload.types[workload.tasks.at(1).type].timed_by_flops);
  BOOST_TEST_REQUIRE(warnings.size() == 2U);
  BOOST_TEST(contains(warnings[1], "w.json:4: key 'deps'"));
}

BOOST_AUTO_TEST_CASE(bad_json_is_refused_with_its_line_and_cause) {
  refuses("", {"empty or cut short"});
  refuses("[1]", {"is an object"});
  refuses(R"({"nodes": []})", {"not a workload"});
  refuses(R"({"format": 2, "tasks": []})", {"upgrade"});
  refuses("{\"tasks\": [\n{\"id\": \"a\", \"seconds\": -1\n}]}", {"w.json:2", "negative"});
  refuses("{\"tasks\": [\n\n{\"id\": \"a\",}]}", {"w.json:3", "not valid JSON"});
  refuses(R"({"tasks": [{"id": "a"}]})", {"'a'", "no duration"});
  refuses(R"({"tasks": [{"seconds": 1}]})", {"no \"id\""});
  refuses(R"({"tasks": [{"id": "a", "seconds": {"GPU": 1}}]})", {"'gpu'", "CUDA"});
  refuses(R"({"tasks": [{"id": "a", "seconds": 1, "seconds": 2}]})", {"twice"});
  refuses(R"({"tasks": [{"id": "a", "seconds": 1}, {"id": "a", "seconds": 1}]})", {"'a'", "twice"});
  refuses(R"({"tasks": [{"id": "a", "seconds": 1, "reads": ["B"]}]})", {"'a'", "'B'"});
  refuses(R"({"tasks": [{"id": "a", "seconds": 1, "after": ["b"]}]})", {"'a'", "'b'"});
  refuses(R"({"tasks": [{"id": "a", "copy": {"to": "RAM"}}]})", {"half a copy"});
  refuses(R"({"data": [{"id": "A", "bytes": 1.5}], "tasks": []})", {"whole number"});
  refuses(R"({"x": )" + std::string(100, '['), {"limit of 64"});
}

BOOST_AUTO_TEST_CASE(a_cycle_is_named_without_the_tasks_that_only_hang_on_it) {
  refuses(R"({"tasks": [{"id": "x", "seconds": 1, "after": "b"}, {"id": "a", "seconds": 1, "after": "b"},
                        {"id": "b", "seconds": 1, "after": "a"}]})",
          {"cycle: 'a' -> 'b' -> 'a';"});
}

Workload parse_dot(const std::string& dot, Warnings warnings = {}) {
  return read_dot_workload({"g.dot", dot}, warnings);
}

BOOST_AUTO_TEST_CASE(dot_takes_unquoted_exponents_and_groups_and_warns_of_a_node_without_a_size) {
  Warnings warnings;
  const Workload workload = read_dot_workload(
      {"g.dot", R"(digraph { a [size=1e10, label="=1 {"]; subgraph s { b [size=2.5E+9] } a -> {b c} /* { */ })"},
      warnings);
  BOOST_TEST(workload.types[workload.tasks[0].type].flops == 1e10);
  BOOST_TEST(workload.types[workload.tasks[1].type].flops == 2.5e9);
  BOOST_TEST(predecessors_of(workload, "c") == "a");
  BOOST_TEST(contains(warnings.at(0), "'c'"));
}

BOOST_AUTO_TEST_CASE(dot_nodes_take_their_flops_and_edges_carry_their_bytes) {
  const Workload workload = parse_dot(R"(digraph G { a [size="2e9"]; b [size=4000000000]; c [size=0]; end;
                                                 a -> b [size="1000"]; a -> c [size="-1"]; })");
  BOOST_TEST(workload.data.size() == 1U);
  BOOST_TEST(predecessors_of(workload, "end") == "b c");
  BOOST_TEST(replay_checked(round_platform(2, 0), workload, {})["makespan_s"] == 3.0);
}

BOOST_AUTO_TEST_CASE(bad_dot_is_refused) {
  const auto dot_fails = [](const std::string& dot, const std::string& part) {
    check_error([&] { parse_dot(dot); }, ExitCode::BadInput, {"g.dot", part});
  };
  dot_fails("digraph { a [size=1]; a -> b; b -> a }", "cycle");
  dot_fails("digraph { a [size=1]; a -> ", "truncated");
  dot_fails("digraph { a [size=10GF] }", "10GF");
  dot_fails("graph { a -- b }", "digraph");
  dot_fails("digraph { a [size=\"1,5\"] }", "comma");
  dot_fails("digraph " + std::string(100'000, '{'), "limit");
}

BOOST_AUTO_TEST_CASE(generators_make_the_textbook_number_of_tasks) {
  BOOST_TEST(computing_tasks("cholesky:tiles=10") == 220);
  BOOST_TEST(computing_tasks("LU: Tiles=10; type=Double") == 385);
  BOOST_TEST(computing_tasks("gemm:tiles=3,depth=2") == 18);
  BOOST_TEST(computing_tasks("stencil:tiles=3,steps=4") == 36);
  BOOST_TEST(computing_tasks("pipeline") == 10);
  const Workload cholesky = generate("cholesky:tiles=3,tile=10,prefix=chol_model_");
  BOOST_TEST(cholesky.kernel_of(0) == "chol_model_potrf");
  BOOST_TEST(cholesky.data[0].bytes == 400U);
  BOOST_TEST(predecessors_of(cholesky, "trsm_2_1") == "gemm_2_1_0 potrf_1");
}

BOOST_AUTO_TEST_CASE(bad_generator_options_are_refused_at_once) {
  for (const auto& [text, part] : std::map<std::string, std::string>{{"cholesky:tiles=0", "1 or more"},
                                                                     {"cholesky:tiles=5000", "limit"},
                                                                     {"gemm:tyles=5", "'tyles'"},
                                                                     {"lu:20", "KEY=VALUE"},
                                                                     {"lu:type=quad", "'quad'"}})
    check_error([text = text] { generate(text); }, ExitCode::BadInput, {part});
}

BOOST_AUTO_TEST_SUITE_END()
