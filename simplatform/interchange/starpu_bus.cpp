#include "simplatform/interchange/starpu_bus.hpp"

#include "simplatform/base/limits.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fmt/ranges.h>
#include <map>
#include <set>

namespace nodetwin {

namespace {

/// StarPU's matrices are in 10^6 bytes per second and in microseconds.
double starpu_unit(Quantity quantity) {
  return quantity == Quantity::Bandwidth ? 1e6 : 1e-6;
}

bool is_padding(std::string_view word) {
  return std::isnan(to_number(word).value_or(0));
}

/// The rows of numbers, without any title above them.
std::vector<StarpuRow> rows_below_title(const Text& text) {
  std::vector<StarpuRow> rows = starpu_rows(text);
  const auto has_figures = [](const StarpuRow& row) {
    return to_number(row.words[0].substr(0, 1)) || to_number(row.words[0]);
  };
  rows.erase(rows.begin(), std::ranges::find_if(rows, has_figures));
  // Commas separate the figures only where nothing else does; otherwise they are decimal commas.
  for (StarpuRow& row : rows)
    if (row.words.size() == 1 || row.words.front().ends_with(',') || row.words[1] == ",") {
      std::vector<std::string_view> cells;
      for (const std::string_view word : row.words)
        std::ranges::copy(split(word, ","), std::back_inserter(cells));
      row.words = std::move(cells);
    }
  return rows;
}

std::vector<StarpuRow> read_square(const Text& text) {
  std::vector<StarpuRow> rows = rows_below_title(text);
  if (rows.empty())
    throw InputError({text.file}, "there is no matrix in this file");
  const std::size_t columns = rows.front().words.size();
  for (const StarpuRow& row : rows) {
    if (row.words.size() != columns)
      throw InputError(row.where, fmt::format("this row has {} figures and the first has {}: the file is damaged or "
                                              "cut short",
                                              row.words.size(), columns));
    for (const std::string_view word : row.words)
      if (!is_padding(word))
        parse_number(word, row.where);
  }
  if (rows.size() != columns)
    throw InputError(rows.back().where, fmt::format("the matrix has {} rows for {} columns: {}", rows.size(), columns,
                                                    rows.size() < columns ? "it is cut short" : "a row is repeated"));
  return rows;
}

std::size_t filled_rows(const std::vector<StarpuRow>& rows) {
  return static_cast<std::size_t>(
      std::ranges::count_if(rows, [](const StarpuRow& row) { return !std::ranges::all_of(row.words, is_padding); }));
}

void require_within_limits(const StarpuLayout& layout, const Location& where) {
  if (layout.cores > limits::workers)
    throw InputError(where, fmt::format("past the limit of {} workers", limits::workers));
  if (layout.numa + layout.cuda + layout.opencl > limits::memory_nodes || layout.others > limits::workers)
    throw InputError(where, fmt::format("past the limit of {} memory nodes", limits::memory_nodes));
}

} // namespace

std::vector<StarpuRow> starpu_rows(const Text& text) {
  std::vector<StarpuRow> rows;
  for (const Line& line : split_lines(text.content)) {
    const std::string_view code = line.text.substr(line.text.starts_with('"') ? 1 : 0);
    if (const std::string_view kept = code.substr(0, code.find('#')); !split(kept, " \t;\",").empty())
      rows.push_back({{text.file, line.number}, split(kept, " \t;\"")});
  }
  return rows;
}

std::vector<std::string> StarpuLayout::nodes() const {
  std::vector<std::string> names;
  for (const auto& [kind, count] : {std::pair{HostKind::Ram, numa}, {HostKind::Cuda, cuda}, {HostKind::OpenCL, opencl}})
    for (std::size_t number = 0; number < count; ++number)
      names.push_back(host_name(kind, number));
  return names;
}

StarpuLayout read_starpu_config(const Text& text) {
  StarpuLayout layout;
  const std::map<std::string, std::size_t*> counts{
      {"cpus", &layout.cores}, {"numa", &layout.numa}, {"cuda", &layout.cuda}, {"opencl", &layout.opencl}};
  std::set<std::string> seen;
  Location where{text.file};
  for (const Line& line : split_lines(text.content)) {
    where.line = line.number;
    const std::string lower = to_lower(line.text);
    const std::vector<std::string_view> words = split(lower, " \t#");
    if (lower.starts_with('#') || (seen.empty() && !to_number(words.front())))
      continue;
    const std::uint64_t count = parse_count(words.front(), where);
    if (words.size() < 4 || words[1] != "number" || words[2] != "of")
      throw InputError(where, "this line does not say what it counts; write it like '4 # Number of CUDA devices'");
    const auto known = counts.find(std::string(words[3]));
    if (!seen.emplace(words[3]).second)
      throw InputError(where, fmt::format("{} is counted twice; remove one line", quote(words[3])));
    if (known != counts.end())
      *known->second = count;
    else
      layout.others += count;
    if (layout.numa == 0)
      throw InputError(where, "0 NUMA nodes is impossible");
    require_within_limits(layout, where);
  }
  for (const char* needed : {"CPUs", "CUDA", "OpenCL"})
    if (!seen.contains(to_lower(needed)))
      throw InputError(where,
                       fmt::format("no line says 'Number of {}': the file is cut short, or not StarPU's", needed));
  return layout;
}

std::string write_starpu_config(const StarpuLayout& layout) {
  // StarPU 1.3 needs two more counts; later releases take them for other kinds of node, of which there are none.
  return fmt::format("# Current configuration\n{} # Number of CPUs\n{} # Number of NUMA nodes\n"
                     "{} # Number of CUDA devices\n{} # Number of OpenCL devices\n"
                     "0 # Number of MIC devices\n0 # Number of MPI devices\n0 # Number of MPI_MS devices\n0 # Number "
                     "of TCPIP_MS devices\n0 # Number of HIP devices\n0 # Number of SYCL devices\n",
                     layout.cores, layout.numa, layout.cuda, layout.opencl);
}

StarpuLayout infer_starpu_layout(const Text& matrix, Warnings& warnings) {
  const std::vector<StarpuRow> rows = read_square(matrix);
  const std::size_t filled = std::max<std::size_t>(filled_rows(rows), 1);
  const std::string lower = to_lower(matrix.content);
  const std::vector<std::string_view> words = split(lower, " \t\r\n");
  const auto count = [&](std::string_view kind) {
    std::size_t found = 0;
    for (std::size_t index = 1; index < words.size(); ++index)
      found += words[index - 1] == "to" && words[index] == kind ? 1 : 0;
    return found;
  };
  StarpuLayout layout{.numa = count("numa"), .cuda = count("cuda"), .opencl = count("opencl")};
  if (layout.numa == 0) {
    layout = {.cuda = filled - 1};
    warnings.push_back(fmt::format("{}: without a .config beside it, the first node is taken for RAM and the other {} "
                                   "for CUDA devices; add the .config if there are NUMA nodes or OpenCL devices",
                                   matrix.file, layout.cuda));
  }
  layout.others = filled - std::min(filled, layout.numa + layout.cuda + layout.opencl);
  require_within_limits(layout, rows.front().where);
  return layout;
}

Matrix read_starpu_matrix(const Text& text, Quantity quantity, const StarpuLayout& layout) {
  const std::vector<StarpuRow> rows = read_square(text);
  Matrix matrix = Matrix::blank(layout.nodes(), Origin::Imported);
  const std::size_t size = matrix.nodes.size();
  if (const std::size_t filled = filled_rows(rows); filled < size || filled > size + layout.others)
    throw InputError(rows.front().where,
                     fmt::format("the matrix has {} nodes, but the machine has {} ({} NUMA, {} CUDA, {} OpenCL): the "
                                 "files come from different calibrations",
                                 filled, size, layout.numa, layout.cuda, layout.opencl));
  for (std::size_t src = 0; src < size; ++src) {
    const auto& [where, words] = rows[src];
    if (to_number(words[src]) != 0.0)
      throw InputError(where, fmt::format("the row of {} has no 0 on the diagonal: a row is repeated or out of place",
                                          matrix.nodes[src]));
    for (std::size_t dst = 0; dst < size; ++dst) {
      if (src == dst)
        continue;
      const double figure = parse_number(words[dst], where) * starpu_unit(quantity);
      if (quantity == Quantity::Bandwidth ? figure < 1 || figure > 1e18 : figure > 1e6)
        throw InputError(where, fmt::format("{} is impossible from {} to {}", quote(words[dst]), matrix.nodes[src],
                                            matrix.nodes[dst]));
      matrix.at(src, dst) = figure;
    }
  }
  return matrix;
}

std::string write_starpu_matrix(const Matrix& matrix, Quantity quantity) {
  // StarPU drops the last row and the last column of a matrix that is smaller than its own, so these are padding.
  const std::size_t size = matrix.nodes.size();
  std::size_t padded = 16;
  while (padded <= size)
    padded *= 2;
  std::string out = "# ";
  for (std::size_t dst = 0; dst < padded; ++dst)
    out += fmt::format("to {}\t\t", dst);
  out += '\n';
  for (std::size_t src = 0; src < padded; ++src)
    for (std::size_t dst = 0; dst < padded; ++dst) {
      const bool inside = src < size && dst < size;
      out +=
          inside ? fmt::format("{:.9e}", src == dst ? 0 : matrix.at(src, dst).value() / starpu_unit(quantity)) : "nan";
      out += dst + 1 < padded ? '\t' : '\n';
    }
  return out;
}

std::vector<Affinity> read_starpu_affinity(const Text& text, const StarpuLayout& layout) {
  const std::vector<StarpuRow> rows = rows_below_title(text);
  const std::vector<std::string> nodes = layout.nodes();
  if (rows.size() < layout.cuda + layout.opencl)
    throw InputError(text.at_offset(text.content.size()),
                     fmt::format("there are {} rows for {} devices: the file is cut short", rows.size(),
                                 layout.cuda + layout.opencl));
  const bool ranks_cores = to_lower(text.content).find("cpu0") != std::string::npos ||
                           (!rows.empty() && rows.front().words.size() - 1 > layout.numa);
  const std::size_t ranked = ranks_cores ? layout.cores : layout.numa;
  std::vector<Affinity> affinity;
  for (std::size_t index = 0; index < layout.cuda + layout.opencl; ++index) {
    const auto& [where, words] = rows[index];
    Affinity& row = affinity.emplace_back(Affinity{nodes[layout.numa + index]});
    if (parse_count(words.front(), where) != (index < layout.cuda ? index : index - layout.cuda))
      throw InputError(where, fmt::format("the row of {} should be here: one is repeated or missing", row.device));
    std::set<std::uint64_t> seen;
    for (std::size_t column = 1; column < words.size(); ++column) {
      const std::uint64_t number = parse_count(words[column], where);
      if (number < ranked)
        seen.insert(number);
      (ranks_cores ? row.cores : row.ram_nodes)
          .push_back(host_name(ranks_cores ? HostKind::Cpu : HostKind::Ram, number));
    }
    if (seen.size() != ranked || words.size() != ranked + 1)
      throw InputError(where, fmt::format("this row must list each of the {} {} once", ranked,
                                          ranks_cores ? "cores" : "NUMA nodes"));
  }
  return affinity;
}

std::string write_starpu_affinity(const std::vector<Affinity>& affinity, const StarpuLayout& layout) {
  std::string out = "# GPU\t";
  for (std::size_t numa = 0; numa < layout.numa; ++numa)
    out += fmt::format("NUMA{}\t", numa);
  out += '\n';
  const std::vector<std::string> nodes = layout.nodes();
  for (std::size_t index = 0; index < layout.cuda + layout.opencl; ++index) {
    const auto row = std::ranges::find(affinity, nodes[layout.numa + index], &Affinity::device);
    std::vector<std::size_t> order(layout.numa);
    for (std::size_t numa = 0; numa < layout.numa; ++numa)
      order[numa] = numa;
    if (row != affinity.end())
      std::ranges::stable_sort(order, {},
                               [&](std::size_t numa) { return std::ranges::find(row->ram_nodes, nodes[numa]); });
    out += fmt::format("{}\t{}\t\n", index < layout.cuda ? index : index - layout.cuda, fmt::join(order, "\t"));
  }
  return out;
}

} // namespace nodetwin
