#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace nodetwin {

/// Lists of varying length, one after the other.
template <class Item>
struct Lists {
  std::vector<Item> items{};
  std::vector<std::uint32_t> starts{0};

  std::span<const Item> operator[](std::size_t index) const {
    return {items.data() + starts[index], items.data() + starts[index + 1]};
  }
  std::size_t size() const { return starts.size() - 1; }
  /// Ends the list made of the items added since the last call.
  void close() { starts.push_back(static_cast<std::uint32_t>(items.size())); }
};

} // namespace nodetwin
