#include "simplatform/base/table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nodetwin {

std::string format_table(const std::vector<TableRow>& rows) {
  std::vector<std::size_t> widths;
  std::vector<bool> numeric;
  for (const TableRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()), 0);
    numeric.resize(widths.size(), true);
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
      if (&row != &rows.front() && !row[column].empty() && row[column].find_first_of("+-0123456789") != 0)
        numeric[column] = false;
    }
  }
  std::string table;
  for (const TableRow& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column)
      line += numeric[column] ? fmt::format("  {:>{}}", row[column], widths[column])
                              : fmt::format("  {:<{}}", row[column], widths[column]);
    table += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return table;
}

} // namespace nodetwin
