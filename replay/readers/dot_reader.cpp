#include "replay/readers/dot_reader.hpp"

#include "replay/workload/builder.hpp"
#include "simplatform/base/limits.hpp"
#include "simplatform/base/units.hpp"

#include <boost/graph/graphviz.hpp>
#include <fmt/core.h>

namespace nodetwin {

namespace {

namespace graphviz = boost::read_graphviz_detail;

/// Boost's parser recurses on braces, so their depth is checked first.
void require_shallow_dot(const Text& text) {
  std::size_t depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.content.size(); ++at) {
    const char letter = text.content[at];
    if (letter == '\\')
      ++at;
    else if (letter == '"')
      quoted = !quoted;
    else if (letter == '}' && depth > 0 && !quoted)
      --depth;
    else if (letter == '{' && !quoted && ++depth > limits::nesting)
      throw InputError(text.at_offset(at), fmt::format("nested deeper than the limit of {}", limits::nesting));
  }
}

graphviz::parser_result parse_dot(const Text& text) {
  require_shallow_dot(text);
  graphviz::parser_result graph;
  try {
    graphviz::parse_graphviz_from_string(text.content, graph, true);
  } catch (const boost::directed_graph_error&) {
    throw InputError({text.file}, "a task graph must be a digraph");
  } catch (const boost::undirected_graph_error&) {
    throw InputError({text.file}, "a task graph must be a digraph");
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

Workload read_dot_workload(const Text& text) {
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

  const auto root = nodes.find("root");
  const auto end = nodes.find("end");
  for (const auto& [name, node] : nodes) {
    const double flops = parse_number(size_attribute(graph.nodes.at(name)).value_or("0"),
                                      {fmt::format("{}: node {}", text.file, quote(name))});
    builder.add_task(name, {.type = builder.type({.bytes = node.bytes, .flops = flops, .timed_by_flops = true})},
                     node.accesses);
    if (root != nodes.end() && !node.has_before && name != "root")
      builder.add_dependency(root->second.id, node.id);
    if (end != nodes.end() && !node.has_after && name != "end")
      builder.add_dependency(node.id, end->second.id);
  }
  return std::move(builder).finish();
}

} // namespace nodetwin
