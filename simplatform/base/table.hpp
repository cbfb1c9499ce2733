#pragma once

#include <string>
#include <vector>

namespace nodetwin {

using TableRow = std::vector<std::string>;

/// Aligned columns for a terminal, indented by two spaces; the first row is the header.
/// A column whose cells all start like numbers is aligned right.
std::string format_table(const std::vector<TableRow>& rows);

} // namespace nodetwin
