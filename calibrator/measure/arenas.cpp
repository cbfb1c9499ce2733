#include "calibrator/measure/arenas.hpp"

#include "simplatform/base/units.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace nodetwin {

namespace {

/// For a RAM node whose size the system hides.
constexpr std::uint64_t blind_ram_budget = 768 * MiB;

std::uint64_t memory_budget(const Machine& machine, const std::string& node) {
  if (Device* device = machine.device(node))
    return device->room() / 2;
  const std::uint64_t size = machine.layout().rams.at(machine.ram_index(node)).memory_bytes;
  return size == 0 ? blind_ram_budget : size / 4;
}

} // namespace

bool ArenaKey::operator<(const ArenaKey& other) const {
  return std::tie(node, kind, family, stream) < std::tie(other.node, other.kind, other.family, other.stream);
}

std::vector<Copy> real_copies(const Machine& machine, const Experiment& experiment) {
  if (!experiment.via.empty()) {
    const Copy& copy = experiment.copies.front();
    return {{copy.src, experiment.via, copy.bytes}, {experiment.via, copy.dst, copy.bytes}};
  }
  std::vector<Copy> copies = experiment.copies;
  std::map<std::string, std::map<std::uint32_t, std::uint32_t>> numbers;
  for (Copy& copy : copies) {
    auto& known = numbers[driver_of(machine, copy)];
    copy.stream = known.emplace(copy.stream, static_cast<std::uint32_t>(known.size())).first->second;
  }
  return copies;
}

const std::string& driver_of(const Machine& machine, const Copy& copy) {
  return machine.device(copy.src) != nullptr ? copy.src : copy.dst;
}

ArenaKey arena_of(const Machine& machine, const Copy& copy, Role role) {
  const std::string& node = role == Role::Source ? copy.src : copy.dst;
  if (const Device* own = machine.device(node))
    return {.node = node, .stream = own->streams_share_buffers ? 0 : copy.stream};
  const Device* driver = machine.device(driver_of(machine, copy));
  if (driver == nullptr || is_pageable(copy.memory))
    return {node, MemoryKind::Pageable};
  return {node, copy.memory, driver->family};
}

std::uint64_t arena_bytes(std::uint64_t bytes) {
  constexpr std::uint64_t page = 4 * KiB;
  return std::max<std::uint64_t>(1, (bytes + page - 1) / page) * page;
}

std::map<ArenaKey, ArenaNeed> plan_arenas(const Machine& machine, const std::vector<Experiment>& experiments) {
  std::map<ArenaKey, ArenaNeed> needs;
  const auto require = [&](const ArenaKey& key, const Copy& copy, std::uint64_t half) {
    ArenaNeed& need = needs[key];
    Device* own = machine.device(key.node);
    need.device = own != nullptr ? own : machine.device(driver_of(machine, copy));
    need.half = std::max(need.half, half);
  };
  for (const Experiment& experiment : experiments) {
    const std::vector<Copy> copies = real_copies(machine, experiment);
    for (const Role role : {Role::Source, Role::Target}) {
      std::map<ArenaKey, std::uint64_t> together;
      for (const Copy& copy : copies) {
        ArenaKey key = arena_of(machine, copy, role);
        together[key] += arena_bytes(copy.bytes);
        require(key, copy, together[key]);
        key.stream = 0;
        require(key, copy, arena_bytes(copy.bytes));
      }
    }
  }
  return needs;
}

std::optional<std::string> node_short_of_memory(const Machine& machine, const std::vector<Experiment>& experiments) {
  std::map<std::string, std::uint64_t> taken;
  for (const auto& [key, need] : plan_arenas(machine, experiments)) {
    taken[key.node] += 2 * need.half;
    if (const Device* device = machine.device(key.node); device != nullptr && device->node.integrated)
      taken[device->node.near] += 2 * need.half;
  }
  for (const auto& [node, bytes] : taken)
    if (bytes > memory_budget(machine, node))
      return node;
  return std::nullopt;
}

} // namespace nodetwin
