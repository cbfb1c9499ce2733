#include "replay/tasks/runtime/mover.hpp"

#include <utility>

namespace nodetwin {

namespace {

/// A request starts only while its path has fewer copies than this under way, by urgency. Few prefetches are, so that
/// a demand never waits long behind them.
constexpr std::array<std::size_t, 3> most_in_flight{1, 2, 32};

constexpr std::size_t rank_of(Urgency urgency) {
  return static_cast<std::size_t>(urgency) - 1;
}

} // namespace

Mover::Mover(Engine& engine, Memory& memory, const Overheads& overheads, Schedule& schedule, bool record,
             std::function<void(DataId)> arrived)
    : engine_(engine), paths_(engine.paths()), memory_(memory), overheads_(overheads), schedule_(schedule),
      record_(record), arrived_(std::move(arrived)), lanes_(paths_.all().size()), nodes_(paths_.nodes().size()),
      changed_lanes_(lanes_.size()), changed_nodes_(nodes_.size()) {
  for (NodeId src = 0; src < nodes_.size(); ++src)
    for (NodeId dst = 0; dst < nodes_.size(); ++dst)
      if (paths_.hops(src, dst).empty())
        lines_.emplace_back(never, 0);
      else
        lines_.emplace_back(paths_.latency_s(src, dst), 1 / paths_.bandwidth_Bps(src, dst));
  for (std::size_t node = 1; node < nodes_.size(); ++node)
    nodes_[node].seconds_per_byte = line(0, node).second;
}

ReplicaId Mover::source(DataId data, NodeId node) const {
  const auto bytes = static_cast<double>(memory_.data(data).bytes);
  ReplicaId best = 0;
  std::pair<double, std::size_t> best_cost{never, nodes_.size()};
  for (ReplicaId id = memory_.data(data).first; id != 0; id = memory_[id].next) {
    const Replica& replica = memory_[id];
    if (!replica.valid || replica.node == node)
      continue;
    const auto& [latency_s, seconds_per_byte] = line(replica.node, node);
    if (const std::pair<double, std::size_t> cost{latency_s + bytes * seconds_per_byte, replica.node}; cost < best_cost)
      std::tie(best, best_cost) = std::pair(id, cost);
  }
  return best;
}

double Mover::backlog_s(std::size_t node) const {
  return nodes_[node].coming_bytes * nodes_[node].seconds_per_byte;
}

void Mover::request(ReplicaId id, const Reason& reason) {
  Replica& replica = memory_[id];
  const DataState& data = memory_.data(replica.data);
  if (replica.valid || replica.in_flight || data.writers > 0 ||
      std::pair(replica.requested, replica.priority) >= std::pair(reason.urgency, reason.priority))
    return;
  if (replica.requested == Urgency::None)
    nodes_[replica.node].coming_bytes += static_cast<double>(data.bytes);
  replica.requested = reason.urgency;
  replica.cause = reason.cause;
  replica.priority = reason.priority;
  route(id, reason.issue);
}

void Mover::cancel(ReplicaId id) {
  Replica& replica = memory_[id];
  if (replica.requested == Urgency::None)
    return;
  nodes_[replica.node].coming_bytes -= static_cast<double>(memory_.data(replica.data).bytes);
  replica.requested = Urgency::None;
  replica.staged = false;
  ++replica.ticket;
}

void Mover::route(ReplicaId id, const Issue& issue) {
  Replica& replica = memory_[id];
  const ReplicaId from = source(replica.data, replica.node);
  if (from == 0)
    return cancel(id);
  paths_.require_route(memory_[from].node, replica.node);
  const std::span<const std::uint32_t> hops = paths_.hops(memory_[from].node, replica.node);
  ++replica.ticket;
  std::uint32_t path = hops.front();
  replica.staged = hops.size() > 1;
  if (replica.staged) {
    const Reason reason{replica.requested, replica.cause, replica.priority, issue};
    const ReplicaId stage = memory_.get(replica.data, paths_.all()[path].dst);
    if (!memory_[stage].valid)
      return request(stage, reason);
    memory_[id].staged = false;
    path = hops.back();
  }
  const Replica& routed = memory_[id];
  lanes_[path].queues.at(rank_of(routed.requested)).push({routed.priority, id, routed.ticket, ++requests_made_, issue});
  changed_lanes_.add(path);
}

bool Mover::make_room(NodeId node, std::uint64_t bytes, Urgency urgency) {
  while (!memory_.will_have_room(node, bytes)) {
    const ReplicaId victim = memory_.victim(node, urgency);
    if (victim == 0)
      return false;
    if (memory_.is_valid_elsewhere(victim)) {
      memory_.drop(victim);
      continue;
    }
    memory_[victim].dispensable = true;
    memory_.set_evicting(victim, true);
    memory_.refile(victim);
    request(memory_.get(memory_[victim].data, 0), {Urgency::Demand, CopyCause::WriteBack});
  }
  return memory_.has_room(node, bytes);
}

void Mover::allocate(ReplicaId id) {
  const NodeId node = memory_[id].node;
  if (memory_.allocate(id) && is_device(paths_.kind(node)))
    nodes_[node].allocated_by_s = std::max(nodes_[node].allocated_by_s, engine_.now()) + overheads_.allocate_s;
}

void Mover::room_changed(NodeId node) {
  if (memory_.capacity(node) == UINT64_MAX)
    return;
  changed_nodes_.add(node);
  for (const std::uint32_t path : nodes_[node].lanes_lacking_room) {
    lanes_[path].lacks_room = false;
    changed_lanes_.add(path);
  }
  nodes_[node].lanes_lacking_room.clear();
}

bool Mover::pump() {
  const bool had_work = !changed_lanes_.empty();
  changed_lanes_.drain([&](std::uint32_t path) {
    while (start_next(path)) {
    }
  });
  return had_work;
}

/// Returns whether the lane may have more to do.
bool Mover::start_next(std::uint32_t path) {
  Lane& lane = lanes_[path];
  for (const Urgency urgency : {Urgency::Demand, Urgency::Prefetch, Urgency::Idle}) {
    std::priority_queue<Entry>& queue = lane.queues.at(rank_of(urgency));
    if (queue.empty())
      continue;
    if (lane.in_flight >= most_in_flight.at(rank_of(urgency)))
      return false;
    const Entry entry = queue.top();
    const Replica replica = memory_[entry.replica];
    const ReplicaId from = memory_.find(replica.data, paths_.all()[path].src);
    if (entry.ticket != replica.ticket || !memory_[from].valid) {
      queue.pop();
      if (entry.ticket == replica.ticket)
        route(entry.replica, entry.issue);
      return true;
    }
    if (!replica.allocated) {
      Node& node = nodes_[replica.node];
      if (node.held || !make_room(replica.node, memory_.data(replica.data).bytes, urgency)) {
        if (!std::exchange(lane.lacks_room, true))
          node.lanes_lacking_room.push_back(path);
        return false;
      }
      allocate(entry.replica);
    }
    queue.pop();
    start(path, from, entry);
    return true;
  }
  return false;
}

void Mover::start(std::uint32_t path, ReplicaId source, const Entry& entry) {
  Replica& replica = memory_[entry.replica];
  DataState& data = memory_.data(replica.data);
  replica.requested = Urgency::None;
  replica.in_flight = true;
  ++replica.ticket;
  ++data.in_flight;
  ++lanes_[path].in_flight;
  ++memory_[source].pins;
  memory_.refile(source);

  const CopyRequest copy{memory_[source].node, replica.node,           data.bytes, data.memory, entry.issue.at_s,
                         entry.issue.stream,   entry.issue.handed_over};
  const auto done = [this, source, path, id = entry.replica](const CopyTimes& times) {
    arrive(source, id, path, times);
  };
  const double start_s = std::max(engine_.now(), nodes_[replica.node].allocated_by_s) + overheads_.copy_s;
  if (start_s > engine_.now())
    engine_.at(start_s, [this, copy, done] { engine_.copy(copy, done); });
  else
    engine_.copy(copy, done);
}

void Mover::arrive(ReplicaId source, ReplicaId id, PathId path, const CopyTimes& hop) {
  if (closed_)
    return;
  memory_.now = hop.end_s;
  const DataId data = memory_[id].data;
  account(memory_[id], path, hop);
  memory_[id].in_flight = false;
  memory_[id].valid = true;
  --memory_[source].pins;
  --memory_.data(data).in_flight;
  --lanes_[path].in_flight;
  changed_lanes_.add(path);
  for (ReplicaId other = memory_.data(data).first; other != 0; other = memory_[other].next) {
    if (other == id || other == source || memory_[other].evicting) {
      memory_.set_evicting(other, false);
      memory_.refile(other);
      room_changed(memory_[other].node);
    }
    if (memory_[other].staged)
      route(other, {});
  }
  arrived_(data);
}

void Mover::account(const Replica& replica, PathId path, const CopyTimes& hop) {
  Lane& lane = lanes_[path];
  ++lane.use.transfers;
  lane.use.bytes += memory_.data(replica.data).bytes;
  lane.use.busy_s += hop.end_s - std::max(hop.start_s, lane.busy_until_s);
  lane.busy_until_s = hop.end_s;

  Node& node = nodes_[replica.node];
  const auto bytes = static_cast<double>(memory_.data(replica.data).bytes);
  node.coming_bytes -= bytes;
  // Large copies say more about the rate than small ones.
  const double weight = 0.1 * bytes / (bytes + 1e6);
  node.seconds_per_byte += weight * ((hop.end_s - hop.start_s) / std::max(bytes, 1.0) - node.seconds_per_byte);

  if (!record_)
    return;
  const DataId whole = memory_.data(replica.data).whole;
  schedule_.transfers.push_back({whole != no_data ? whole : replica.data, paths_.all()[path].src, replica.node,
                                 replica.cause, whole != no_data, hop.start_s, hop.end_s});
}

void Mover::close(const Platform& platform) {
  closed_ = true;
  std::map<std::uint32_t, std::uint64_t> link_bytes;
  for (std::size_t id = 0; id < lanes_.size(); ++id) {
    PathUse use = lanes_[id].use;
    if (use.transfers == 0)
      continue;
    const Path& path = paths_.all()[id];
    std::tie(use.src, use.dst) = std::pair(path.src, path.dst);
    schedule_.paths.push_back(use);
    schedule_.transfer_count += use.transfers;
    schedule_.bytes_moved += use.bytes;
    for (const std::uint32_t link : path.links)
      link_bytes[link] += use.bytes;
  }
  for (const auto& [link, bytes] : link_bytes)
    schedule_.links.push_back({platform.links[link].name, bytes});
}

} // namespace nodetwin
