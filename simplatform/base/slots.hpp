#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace nodetwin {

/// Values kept under small numbers, which are used again once taken back. References last until the next put().
template <class Value>
class Slots {
public:
  std::uint32_t put(Value value) {
    if (free_.empty()) {
      values_.push_back(std::move(value));
      return static_cast<std::uint32_t>(values_.size() - 1);
    }
    const std::uint32_t slot = free_.back();
    free_.pop_back();
    values_[slot] = std::move(value);
    return slot;
  }

  Value take(std::uint32_t slot) {
    free_.push_back(slot);
    return std::move(values_[slot]);
  }

  /// Like put() and take(), but the value stays in place, and the next user finds it as it was left.
  std::uint32_t reuse() {
    if (free_.empty())
      return put({});
    const std::uint32_t slot = free_.back();
    free_.pop_back();
    return slot;
  }
  void give_back(std::uint32_t slot) { free_.push_back(slot); }

  Value& operator[](std::uint32_t slot) { return values_[slot]; }
  const Value& operator[](std::uint32_t slot) const { return values_[slot]; }
  /// The values that were put and not taken.
  std::size_t size() const { return values_.size() - free_.size(); }

private:
  std::vector<Value> values_;
  std::vector<std::uint32_t> free_;
};

/// The element at `index`, for a table whose size is not known ahead.
template <class Value>
Value& grown_to(std::vector<Value>& values, std::size_t index) {
  if (index >= values.size())
    values.resize(index + 1);
  return values[index];
}

} // namespace nodetwin
