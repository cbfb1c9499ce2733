#include "replay/tasks/runtime/memory.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/core.h>

namespace nodetwin {

Memory::Memory(const Platform& platform, const Paths& paths, const Workload& workload, Schedule& schedule, bool record)
    : schedule_(schedule), record_(record) {
  for (const std::string& name : paths.nodes()) {
    const Host& host = *platform.find_host(name);
    const bool is_ram = host.kind() == HostKind::Ram;
    nodes_.push_back({.capacity = is_ram || host.memory_bytes == 0 ? UINT64_MAX : host.memory_bytes, .is_ram = is_ram});
    schedule.nodes.push_back({name, host.memory_bytes});
  }
  std::vector<std::optional<NodeId>> homes(workload.places.size());
  data_.reserve(workload.data.size());
  for (const Data& data : workload.data) {
    const auto id = static_cast<DataId>(data_.size());
    data_.push_back({.bytes = data.bytes, .memory = data.memory});
    if (data.home == 0)
      continue;
    try {
      std::optional<NodeId>& home = homes[data.home];
      if (!home)
        home = paths.node(workload.places[data.home]);
      if (!has_room(*home, data.bytes))
        throw InputError(fmt::format("it does not fit in the {} of memory of {}", format_bytes(capacity(*home)),
                                     paths.nodes()[*home]));
      const ReplicaId replica = get(id, *home);
      allocate(replica);
      replicas_[replica].valid = true;
      refile(replica);
    } catch (const InputError& failure) {
      throw InputError({workload.source, data.line},
                       fmt::format("the home of data {}: {}", quote(workload.data_names[id]), failure.what()));
    }
  }
}

DataId Memory::add_partial(DataId whole) {
  data_.push_back({.bytes = data_[whole].bytes, .whole = whole, .memory = data_[whole].memory});
  return static_cast<DataId>(data_.size() - 1);
}

ReplicaId Memory::get(DataId data, NodeId node) {
  if (const ReplicaId known = find(data, node))
    return known;
  replicas_.push_back({.data = data, .next = data_[data].first, .node = node});
  return data_[data].first = static_cast<ReplicaId>(replicas_.size() - 1);
}

bool Memory::is_valid_elsewhere(ReplicaId id) const {
  for (ReplicaId other = data_[replicas_[id].data].first; other != 0; other = replicas_[other].next)
    if (other != id && replicas_[other].valid)
      return true;
  return false;
}

bool Memory::account(NodeId node, DataId data, std::int64_t bytes) {
  nodes_[node].used += bytes;
  if (record_ && bytes != 0)
    schedule_.memory.push_back({now, data == no_data || data_[data].whole != no_data ? no_data : data, node, bytes});
  std::uint64_t& peak = schedule_.nodes[node].peak_bytes;
  const bool is_peak = nodes_[node].used > peak;
  if (is_peak)
    peak = nodes_[node].used;
  return is_peak;
}

bool Memory::allocate(ReplicaId id) {
  Replica& replica = replicas_[id];
  replica.allocated = true;
  return account(replica.node, replica.data, static_cast<std::int64_t>(data_[replica.data].bytes));
}

void Memory::set_evicting(ReplicaId id, bool evicting) {
  Replica& replica = replicas_[id];
  if (replica.evicting == evicting)
    return;
  replica.evicting = evicting;
  const std::uint64_t bytes = data_[replica.data].bytes;
  nodes_[replica.node].evicting += evicting ? bytes : -bytes;
}

void Memory::unlist(Replica& replica) {
  if (replica.shelf == Shelf::None)
    return;
  List& list = nodes_[replica.node].list(replica.shelf);
  (replica.older != 0 ? replicas_[replica.older].newer : list.oldest) = replica.newer;
  (replica.newer != 0 ? replicas_[replica.newer].older : list.newest) = replica.older;
  replica.shelf = Shelf::None;
}

void Memory::refile(ReplicaId id) {
  Replica& replica = replicas_[id];
  Node& node = nodes_[replica.node];
  const DataState& data = data_[replica.data];
  const bool is_idle = replica.allocated && replica.pins == 0 && !replica.in_flight;
  // A program keeps its RAM buffers while their content is elsewhere.
  if (is_idle && !replica.valid && (!node.is_ram || data.whole != no_data)) {
    replica.allocated = false;
    account(replica.node, replica.data, -static_cast<std::int64_t>(data.bytes));
  }
  if (node.capacity == UINT64_MAX)
    return;
  Shelf shelf = Shelf::None;
  if (is_idle && replica.valid && !replica.evicting) {
    const bool goes_last = eviction_ == Eviction::CleanFirst ? !is_valid_elsewhere(id) : replica.wanted > 0;
    shelf = goes_last ? Shelf::Last : Shelf::First;
  }
  if (shelf == replica.shelf && !replica.dispensable)
    return;
  unlist(replica);
  if (shelf == Shelf::None)
    return;
  replica.shelf = shelf;
  List& ends = node.list(shelf);
  const bool goes_first = replica.dispensable && replica.wanted == 0;
  replica.older = goes_first ? 0 : ends.newest;
  replica.newer = goes_first ? ends.oldest : 0;
  (replica.older != 0 ? replicas_[replica.older].newer : ends.oldest) = id;
  (replica.newer != 0 ? replicas_[replica.newer].older : ends.newest) = id;
}

ReplicaId Memory::victim(NodeId node, Urgency urgency) {
  const List& first = nodes_[node].list(Shelf::First);
  const List& last = nodes_[node].list(Shelf::Last);
  if (eviction_ == Eviction::UnwantedFirst)
    return first.oldest != 0 || urgency != Urgency::Demand ? first.oldest : last.newest;
  // An eviction on another node can leave a replica here the only valid one.
  while (first.oldest != 0 && !is_valid_elsewhere(first.oldest))
    refile(first.oldest);
  if (urgency == Urgency::Demand)
    return first.oldest != 0 ? first.oldest : last.oldest;
  constexpr int most_passed_over = 64; // Keeps the cost of a prefetch constant.
  ReplicaId id = first.oldest;
  for (int passed = 0; id != 0 && (replicas_[id].wanted > 0 || !is_valid_elsewhere(id)); ++passed)
    id = passed < most_passed_over ? replicas_[id].newer : 0;
  return id;
}

void Memory::set_eviction(Eviction eviction) {
  eviction_ = eviction;
  for (ReplicaId id = 1; id < replicas_.size(); ++id)
    refile(id);
}

void Memory::drop(ReplicaId id) {
  ++schedule_.nodes[replicas_[id].node].evictions;
  replicas_[id].valid = false;
  refile(id);
}

} // namespace nodetwin
