#pragma once

#include <functional>
#include <ostream>
#include <string_view>
#include <vector>

namespace nodetwin {

/// Writes one self-contained HTML page. `scripts` name files of report/assets/, which draw the page from the JSON that
/// `write_data` writes. That JSON must hold no `<`: see inline_json().
void write_page(std::ostream& out, const std::vector<std::string_view>& scripts,
                const std::function<void()>& write_data);

} // namespace nodetwin
