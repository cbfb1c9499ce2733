#pragma once

#include "simplatform/base/text.hpp"

#include <pugixml.hpp>

#include <optional>

namespace nodetwin {

/// A parsed XML file that knows its lines. No DTD is fetched and no declared entity expanded.
/// Names match in any letter case. Failures are InputErrors with the file and the line.
class XmlFile {
public:
  /// `needed` says, for a message, what the file should be.
  XmlFile(const Text& text, std::string_view needed);

  pugi::xml_node root() const { return document_.document_element(); }
  Location locate(pugi::xml_node node) const { return locate(node.offset_debug()); }
  std::optional<std::string> attribute(pugi::xml_node node, std::string_view name) const;
  std::string required(pugi::xml_node node, std::string_view name) const;

private:
  Location locate(std::ptrdiff_t offset) const;

  std::string file_;
  std::vector<std::size_t> line_ends_;
  pugi::xml_document document_;
};

bool is_named(pugi::xml_node node, std::string_view name);
std::vector<pugi::xml_node> elements_of(pugi::xml_node parent);

} // namespace nodetwin
