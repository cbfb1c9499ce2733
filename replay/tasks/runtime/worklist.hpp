#pragma once

#include <cstdint>
#include <vector>

namespace nodetwin {

/// Small numbers that need another look, each held once, first come first served.
class Worklist {
public:
  explicit Worklist(std::size_t size) : held_(size, 0) {}

  void add(std::uint32_t item) {
    if (held_[item] == 0)
      items_.push_back(item);
    held_[item] = 1;
  }
  bool empty() const { return items_.empty(); }

  /// `visit` may add items, its own too.
  template <class Visit>
  void drain(const Visit& visit) {
    for (std::size_t next = 0; next < items_.size(); ++next) { // NOLINT(modernize-loop-convert): it grows.
      const std::uint32_t item = items_[next];
      held_[item] = 0;
      visit(item);
    }
    items_.clear();
  }

private:
  std::vector<std::uint8_t> held_;
  std::vector<std::uint32_t> items_;
};

} // namespace nodetwin
