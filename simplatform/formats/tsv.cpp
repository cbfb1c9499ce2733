#include "simplatform/formats/tsv.hpp"

#include "simplatform/base/limits.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fmt/ranges.h>
#include <set>

namespace nodetwin {

namespace {

using Cells = std::vector<std::string_view>;

// Spreadsheets put quotes around cells; no cell of ours holds a quote or a separator.
constexpr std::string_view separators_but_comma = " \t;|\"";
constexpr std::string_view all_separators = " \t;|\",";

Cells cells_of(std::string_view line, std::string_view separators) {
  return split(line.substr(0, line.find('#')), separators);
}

bool names_memory_node(std::string_view cell) {
  return is_memory_node(host_kind(cell));
}

double parse_figure(std::string_view number, std::string_view unit, Quantity quantity, const Location& where) {
  parse_number(number, where);
  const std::string figure = fmt::format("{} {}", number, unit);
  return quantity == Quantity::Bandwidth ? parse_bandwidth(figure, where) : parse_seconds(figure, where);
}

class MatrixTsvReader {
public:
  MatrixTsvReader(const Text& text, Quantity quantity) : text_(text), quantity_(quantity) {}

  Matrix read() {
    Location where{text_.file};
    for (const Line& line : split_lines(text_.content)) {
      where.line = line.number;
      if (const Cells words = split(line.text, "#: \t;|\","); words.size() == 2 && to_lower(words[0]) == "origin")
        matrix_.origin = parse_origin(words[1], where);
      else if (matrix_.nodes.empty())
        read_header(line.text, where);
      else
        read_row(cells_of(line.text, separators_), where);
    }
    if (matrix_.nodes.empty())
      throw InputError({text_.file}, "there is no header; it must give the unit, then the nodes: RAM, CUDA0...");
    for (const std::string& node : matrix_.nodes)
      if (!rows_.contains(node))
        throw InputError(where, fmt::format("the row of {} is missing: the file is cut short", node));
    return std::move(matrix_);
  }

private:
  /// Passes over a title.
  void read_header(std::string_view line, const Location& where) {
    const Cells cells = cells_of(line, all_separators);
    if (cells.size() < 2 || !std::all_of(cells.begin() + 1, cells.end(), names_memory_node))
      return;
    if (names_memory_node(cells.front()))
      throw InputError(where, "the header must start with the unit, such as GB/s or us");
    if (cells.size() - 1 > limits::memory_nodes)
      throw InputError(where, fmt::format("past the limit of {} memory nodes", limits::memory_nodes));
    unit_ = cells.front();
    parse_figure("1", unit_, quantity_, where);
    separators_ = cells == cells_of(line, separators_but_comma) ? separators_but_comma : all_separators;
    std::vector<std::string> nodes;
    for (std::size_t column = 1; column < cells.size(); ++column) {
      std::string node = canonical_host_name(cells[column]);
      if (std::ranges::count(nodes, node) != 0)
        throw InputError(where, fmt::format("there are two columns for {}; remove one", node));
      nodes.push_back(std::move(node));
    }
    matrix_ = Matrix::blank(nodes, matrix_.origin);
  }

  void read_row(const Cells& cells, const Location& where) {
    if (cells.empty())
      return;
    const std::vector<std::string>& nodes = matrix_.nodes;
    const auto row = std::ranges::find(nodes, canonical_host_name(cells.front()));
    if (row == nodes.end())
      throw InputError(where, fmt::format("a row starts with {}, which the header does not name", quote(cells[0])));
    if (!rows_.insert(*row).second)
      throw InputError(where, fmt::format("there are two rows for {}; remove one", *row));
    if (cells.size() != nodes.size() + 1)
      throw InputError(where, fmt::format("the row of {} has {} cells for {} columns; write - where there is no figure",
                                          *row, cells.size() - 1, nodes.size()));
    const auto src = static_cast<std::size_t>(row - nodes.begin());
    for (std::size_t dst = 0; dst < nodes.size(); ++dst)
      if (const std::string_view cell = cells[dst + 1]; cell != "-" && (src != dst || to_number(cell) != 0.0))
        matrix_.at(src, dst) = parse_figure(cell, unit_, quantity_, where);
  }

  const Text& text_;
  Quantity quantity_;
  std::string_view unit_;
  std::string_view separators_;
  std::set<std::string> rows_;
  Matrix matrix_;
};

Affinity read_affinity_row(const Cells& cells, const Location& where) {
  if (!is_device(host_kind(cells.front())))
    throw InputError(where, fmt::format("{} is not a device such as CUDA0 or OpenCL0", quote(cells.front())));
  Affinity row{canonical_host_name(cells.front())};
  std::set<std::string> seen;
  for (std::size_t index = 1; index < cells.size(); ++index) {
    if (cells[index] == "-")
      continue;
    const HostKind kind = host_kind(cells[index]);
    if (kind != HostKind::Ram && kind != HostKind::Cpu)
      throw InputError(where, fmt::format("{} is not a RAM node or a core, such as RAM1 or CPU0", quote(cells[index])));
    const std::string name = canonical_host_name(cells[index]);
    if (!seen.insert(name).second)
      throw InputError(where, fmt::format("{} is listed twice for {}", name, row.device));
    (kind == HostKind::Ram ? row.ram_nodes : row.cores).push_back(name);
  }
  if (cells.size() < 3)
    throw InputError(where, fmt::format("the row of {} is cut short; write - for an empty list", row.device));
  return row;
}

} // namespace

Matrix read_matrix_tsv(const Text& text, Quantity quantity) {
  return MatrixTsvReader(text, quantity).read();
}

std::string write_matrix_tsv(const Matrix& matrix, Quantity quantity) {
  const bool is_bandwidth = quantity == Quantity::Bandwidth;
  std::string out = fmt::format("# {}. Row = source, column = destination.\n# origin: {}\n{}\t{}\n",
                                is_bandwidth ? "Bandwidth of a large pinned copy, without its latency" : "Latency",
                                to_string(matrix.origin), is_bandwidth ? "GB/s" : "us", fmt::join(matrix.nodes, "\t"));
  for (std::size_t src = 0; src < matrix.nodes.size(); ++src) {
    out += matrix.nodes[src];
    for (std::size_t dst = 0; dst < matrix.nodes.size(); ++dst) {
      const std::optional<double>& cell = matrix.at(src, dst);
      out += cell ? fmt::format("\t{:.10g}", is_bandwidth ? *cell / 1e9 : *cell * 1e6) : "\t-";
    }
    out += '\n';
  }
  return out;
}

std::vector<Affinity> read_affinity_tsv(const Text& text) {
  std::vector<Affinity> rows;
  std::set<std::string> devices;
  bool started = false;
  for (const Line& line : split_lines(text.content)) {
    Cells cells = cells_of(line.text, all_separators);
    if (cells.empty())
      continue;
    // A name tells its column, so the columns may be in any order.
    std::stable_partition(cells.begin(), cells.end(), [](std::string_view cell) {
      return is_device(host_kind(cell)) || equals_ignoring_case(cell, "device");
    });
    const bool is_header = equals_ignoring_case(cells.front(), "device") && cells.size() <= 3;
    const auto is_listed = [](std::string_view cell) { return cell == "-" || host_kind(cell) != HostKind::Other; };
    started = started || is_header || (is_device(host_kind(cells.front())) && std::ranges::all_of(cells, is_listed));
    if (is_header || !started)
      continue;
    const Location where{text.file, line.number};
    rows.push_back(read_affinity_row(cells, where));
    if (!devices.insert(rows.back().device).second)
      throw InputError(where, fmt::format("there are two rows for {}; remove one", rows.back().device));
  }
  if (!started)
    throw InputError({text.file}, "there is no header; it must be: device, ram_nodes, cores");
  return rows;
}

std::string write_affinity_tsv(const std::vector<Affinity>& affinity) {
  const auto list = [](const std::vector<std::string>& names) {
    return names.empty() ? "-" : fmt::format("{}", fmt::join(names, " "));
  };
  std::string out = "# Where each device is best driven from, best first.\ndevice\tram_nodes\tcores\n";
  for (const Affinity& row : affinity)
    out += fmt::format("{}\t{}\t{}\n", row.device, list(row.ram_nodes), list(row.cores));
  return out;
}

} // namespace nodetwin
