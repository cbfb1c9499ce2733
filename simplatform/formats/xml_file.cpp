#include "simplatform/formats/xml_file.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nodetwin {

XmlFile::XmlFile(const Text& text, std::string_view needed) : file_(text.file) {
  const std::string& content = text.content;
  for (std::size_t offset = 0; offset < content.size(); ++offset)
    if (content[offset] == '\n' || (content[offset] == '\r' && content[offset + 1] != '\n'))
      line_ends_.push_back(offset);
  const pugi::xml_parse_result parsed =
      document_.load_buffer(content.data(), content.size(), pugi::parse_default, pugi::encoding_utf8);
  if (parsed.status == pugi::status_no_document_element)
    throw InputError({file_}, fmt::format("this is not XML; {} is needed", needed));
  if (!parsed)
    throw InputError(locate(parsed.offset),
                     fmt::format("damaged or truncated XML: {}", to_lower(parsed.description())));
  if (const pugi::xml_node second = root().next_sibling(); second.type() == pugi::node_element)
    throw InputError(locate(second), "a second document starts here; keep one in each file");
}

Location XmlFile::locate(std::ptrdiff_t offset) const {
  const auto before = std::ranges::lower_bound(line_ends_, static_cast<std::size_t>(offset)) - line_ends_.begin();
  return {file_, static_cast<std::size_t>(before) + 1};
}

std::optional<std::string> XmlFile::attribute(pugi::xml_node node, std::string_view name) const {
  std::optional<std::string> value;
  for (const pugi::xml_attribute candidate : node.attributes())
    if (equals_ignoring_case(candidate.name(), name)) {
      if (value)
        throw InputError(locate(node), fmt::format("{}= is given twice", name));
      value = trim(candidate.value());
    }
  return value;
}

std::string XmlFile::required(pugi::xml_node node, std::string_view name) const {
  std::optional<std::string> value = attribute(node, name);
  if (!value)
    throw InputError(locate(node), fmt::format("<{}> has no {}=", node.name(), name));
  return *std::move(value);
}

bool is_named(pugi::xml_node node, std::string_view name) {
  return equals_ignoring_case(node.name(), name);
}

std::vector<pugi::xml_node> elements_of(pugi::xml_node parent) {
  std::vector<pugi::xml_node> elements;
  for (const pugi::xml_node child : parent.children())
    if (child.type() == pugi::node_element)
      elements.push_back(child);
  return elements;
}

} // namespace nodetwin
