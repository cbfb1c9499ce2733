#include "replay/report/page.hpp"

#include <map>

namespace nodetwin {

void write_page(std::ostream& out, const std::vector<std::string_view>& scripts,
                const std::function<void()>& write_data) {
  const std::map<std::string_view, std::string_view> assets{
#include "report_assets.inc"
  };
  std::string_view rest = assets.at("page.html");
  const auto write_up_to = [&](std::string_view placeholder) {
    const std::size_t place = rest.find(placeholder);
    out << rest.substr(0, place);
    rest.remove_prefix(place + placeholder.size());
  };
  write_up_to("{{style}}");
  out << assets.at("page.css");
  write_up_to("{{data}}");
  write_data();
  write_up_to("{{script}}");
  for (const std::string_view script : scripts)
    out << assets.at(script);
  out << rest;
}

} // namespace nodetwin
