#include "replay/tasks/readers/dot_reader.hpp"

#include "replay/tasks/graph/builder.hpp"
#include "simplatform/base/limits.hpp"
#include "simplatform/base/units.hpp"

#include <algorithm>
#include <boost/graph/graphviz.hpp>
#include <boost/regex.hpp>
#include <fmt/core.h>
#include <map>

namespace nodetwin {

namespace {

namespace graphviz = boost::read_graphviz_detail;

/// Boost's parser recurses on braces, wants "subgraph" before each inner one, and silently cuts an unquoted 1e10 after
/// the 1. This checks the depth, and mends the other two.
std::string prepare_dot(const Text& text) {
  static const boost::regex pieces(
      R"re("(?:[^"\\]++|\\.)*+"|//[^\n]*|/\*.*?\*/|(=\s*)([-+]?\.?\d[\w.+-]*)|(\bsubgraph\b[^{]{0,200}?)?(\{)|(\}))re",
      boost::regex::icase);
  std::size_t depth = 0;
  return boost::regex_replace(text.content, pieces, [&](const boost::smatch& piece) {
    if (piece[2].matched)
      return fmt::format("{}\"{}\"", piece.str(1), piece.str(2));
    if (piece[5].matched && depth > 0)
      --depth;
    if (piece[4].matched && ++depth > limits::nesting)
      throw InputError(text.at_offset(static_cast<std::size_t>(piece[4].first - text.content.begin())),
                       fmt::format("nested deeper than the limit of {}", limits::nesting));
    return piece[4].matched && !piece[3].matched && depth > 1 ? "subgraph {" : piece.str();
  });
}

graphviz::parser_result parse_dot(const Text& text) {
  graphviz::parser_result graph;
  try {
    graphviz::parse_graphviz_from_string(prepare_dot(text), graph, true);
  } catch (const boost::directed_graph_error&) {
    throw InputError({text.file}, "a task graph must be a digraph");
  } catch (const boost::undirected_graph_error&) {
    throw InputError({text.file}, "a task graph must be a digraph");
  } catch (const InputError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& failure) {
    throw InputError({text.file}, fmt::format("damaged or truncated DOT: {}", quote(failure.what())));
  }
  return graph;
}

std::optional<std::string_view> size_attribute(const graphviz::properties& attributes) {
  for (const auto& [key, value] : attributes)
    if (equals_ignoring_case(key, "size"))
      return value;
  return std::nullopt;
}

} // namespace

Workload read_dot_workload(const Text& text, Warnings& warnings) {
  const graphviz::parser_result graph = parse_dot(text);
  if (!graph.nodes.empty() &&
      std::ranges::none_of(graph.nodes, [](const auto& node) { return size_attribute(node.second).has_value(); }))
    throw InputError({text.file},
                     "no node has a size in flop, so this is not a SimGrid task graph; for a StarPU trace, "
                     "replay its tasks.rec");
  WorkloadBuilder builder(text.file, WorkloadBuilder::Dependencies::ExplicitOnly);
  struct Node {
    TaskId id = 0;
    std::vector<Access> accesses{};
    std::uint64_t bytes = 0;
    bool has_before = false;
    bool has_after = false;
  };
  std::map<std::string, Node> nodes;
  for (const auto& [name, attributes] : graph.nodes)
    nodes.emplace(name, Node{static_cast<TaskId>(nodes.size())});

  for (const graphviz::edge_info& edge : graph.edges) {
    Node& from = nodes.at(edge.source.name);
    Node& to = nodes.at(edge.target.name);
    builder.add_dependency(from.id, to.id);
    from.has_after = to.has_before = true;
    // SimGrid takes an edge with no size, or one of 0 or less, for a dependency without data.
    const std::string_view size = size_attribute(edge.props).value_or("0");
    if (to_number(size).value_or(1) <= 0)
      continue;
    const std::string name = edge.source.name + "->" + edge.target.name;
    const Location where{fmt::format("{}: edge {}", text.file, quote(name))};
    const std::uint64_t bytes = parse_bytes(to_number(size) ? fmt::format("{}B", size) : size, where);
    const DataId data = builder.add_data(name, {.bytes = bytes});
    from.accesses.push_back({data, Mode::Write});
    to.accesses.push_back({data, Mode::Read});
    from.bytes += bytes;
    to.bytes += bytes;
  }

  std::vector<std::string_view> sizeless;
  const auto root = nodes.find("root");
  const auto end = nodes.find("end");
  for (const auto& [name, node] : nodes) {
    const double flops = parse_number(size_attribute(graph.nodes.at(name)).value_or("0"),
                                      {fmt::format("{}: node {}", text.file, quote(name))});
    builder.add_task(name, {.type = builder.type({.bytes = node.bytes, .flops = flops, .timed_by_flops = true})},
                     node.accesses);
    if (!size_attribute(graph.nodes.at(name)) && name != "root" && name != "end")
      sizeless.push_back(name);
    if (root != nodes.end() && !node.has_before && name != "root")
      builder.add_dependency(root->second.id, node.id);
    if (end != nodes.end() && !node.has_after && name != "end")
      builder.add_dependency(node.id, end->second.id);
  }
  if (!sizeless.empty())
    warnings.push_back(Location{text.file}.describe(
        fmt::format("{} node(s) have no size and take no time, first {}", sizeless.size(), quote(sizeless.front()))));
  return std::move(builder).finish();
}

} // namespace nodetwin
