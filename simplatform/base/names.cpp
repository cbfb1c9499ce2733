#include "simplatform/base/names.hpp"

#include <utility>

namespace nodetwin {

namespace {

std::uint32_t hash_name(std::string_view name) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name));
}

} // namespace

std::size_t NameIndex::probe(std::string_view name, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash & mask;
  while (slots_[at].number != 0 && (slots_[at].hash != hash || names_[slots_[at].number - 1] != name))
    at = (at + 1) & mask;
  return at;
}

std::optional<std::uint32_t> NameIndex::find(std::string_view name) const {
  const std::uint32_t number = slots_[probe(name, hash_name(name))].number;
  return number == 0 ? std::nullopt : std::optional(number - 1);
}

std::uint32_t NameIndex::intern(std::string_view name) {
  if (2 * size() >= slots_.size())
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size())))
      if (slot.number != 0)
        slots_[probe(names_[slot.number - 1], slot.hash)] = slot;
  const std::uint32_t hash = hash_name(name);
  Slot& slot = slots_[probe(name, hash)];
  if (slot.number == 0)
    slot = {hash, names_.add(name) + 1};
  return slot.number - 1;
}

} // namespace nodetwin
