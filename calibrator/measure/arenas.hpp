#pragma once

#include "calibrator/machine/machine.hpp"
#include <map>

/// Which buffers a list of experiments needs, and whether the machine has room for them. Nothing is allocated here.
namespace nodetwin {

enum class Role : std::uint8_t { Source, Target };

/// Names one buffer. Half of it is read and half written, so that neither disturbs the other in a cache.
struct ArenaKey {
  std::string node{};
  MemoryKind kind = MemoryKind::Pinned;
  std::string family{};   ///< For RAM that is not pageable: the devices that pinned it.
  std::size_t stream = 0; ///< On a device whose streams cannot share a buffer: the one that uses it.

  bool operator<(const ArenaKey& other) const;
};

struct ArenaNeed {
  Device* device = nullptr; ///< The one that allocates it, unless it is pageable.
  std::uint64_t half = 0;
};

/// A staged copy is a download, then an upload. In the result, each driver numbers its streams from 0.
std::vector<Copy> real_copies(const Machine& machine, const Experiment& experiment);

/// The node whose stream carries a copy. Between two devices, the source pushes.
const std::string& driver_of(const Machine& machine, const Copy& copy);

/// For one of real_copies().
ArenaKey arena_of(const Machine& machine, const Copy& copy, Role role);

/// What a copy takes of an arena: whole pages.
std::uint64_t arena_bytes(std::uint64_t bytes);

/// Each copy of an experiment has bytes of its own in them, and each copy also fits in those of stream 0.
std::map<ArenaKey, ArenaNeed> plan_arenas(const Machine& machine, const std::vector<Experiment>& experiments);

/// A node on which the arenas would take more than half of a device's free memory, or a quarter of a RAM node.
std::optional<std::string> node_short_of_memory(const Machine& machine, const std::vector<Experiment>& experiments);

} // namespace nodetwin
