#include "replay/tasks/runtime/coherence.hpp"

#include <algorithm>
#include <utility>

namespace nodetwin {

Coherence::Coherence(const Workload& workload, Memory& memory, Mover& mover)
    : workload_(workload), memory_(memory), mover_(mover), unreserved_(memory.node_count()),
      prefetched_(workload.tasks.size(), not_prefetched) {}

DataId Coherence::partial_of(DataId whole, NodeId node) {
  const auto [partial, is_new] = partials_.emplace(std::pair(whole, node), 0);
  if (is_new)
    partial->second = memory_.add_partial(whole);
  return partial->second;
}

ClaimId Coherence::claim(TaskId task, NodeId node, std::uint32_t owner, const Issue& issue) {
  if (free_claims_.empty()) {
    free_claims_.push_back(static_cast<ClaimId>(claims_.size()));
    claims_.emplace_back();
  }
  const ClaimId id = free_claims_.back();
  free_claims_.pop_back();
  Claim& claim = claims_[id] = {task, node, owner, issue};
  for (const auto& [data, mode] : workload_.accesses[task]) {
    if (mode == Mode::Scratch)
      claim.scratch_bytes += memory_.data(data).bytes;
    else if (mode == Mode::Reduce)
      claim.uses.push_back({memory_.get(partial_of(data, node), node), Mode::ReadWrite});
    else
      claim.uses.push_back({memory_.get(data, node), mode});
  }
  if (workload_.tasks[task].kind == TaskKind::Merge) {
    const DataId whole = workload_.accesses[task].front().data;
    for (auto at = partials_.lower_bound({whole, 0}); at != partials_.end() && at->first.first == whole; ++at)
      if (const ReplicaId gathered = memory_.get(at->second, node);
          memory_[gathered].valid || memory_.is_valid_elsewhere(gathered))
        claim.uses.push_back({gathered, Mode::ReadWrite});
  }
  if (!unreserved_[node].empty() || !reserve(claim)) {
    unreserved_[node].push_back(id);
    mover_.hold(node, true);
  }
  return id;
}

void Coherence::pin(Claim& claim) {
  claim.pinned = true;
  for (const Use& use : claim.uses) {
    Replica& replica = memory_[use.replica];
    ++replica.pins;
    replica.dispensable = false;
    memory_.set_evicting(use.replica, false);
    // A program's explicit copy is made even if the data is there already.
    if (workload_.tasks[claim.task].kind == TaskKind::Copy && memory_.is_valid_elsewhere(use.replica))
      replica.valid = false;
    memory_.refile(use.replica);
  }
  forget_prefetch(claim.task);
}

bool Coherence::reserve(Claim& claim) {
  if (!claim.pinned)
    pin(claim);
  std::uint64_t bytes = claim.scratch_bytes;
  for (const Use& use : claim.uses)
    if (!memory_[use.replica].allocated)
      bytes += memory_.data(memory_[use.replica].data).bytes;
  if (bytes > 0 && !mover_.make_room(claim.node, bytes, Urgency::Demand))
    return false;
  if (claim.scratch_bytes > 0)
    memory_.change_scratch(claim.node, static_cast<std::int64_t>(claim.scratch_bytes));
  for (const Use& use : claim.uses) {
    if (!memory_[use.replica].allocated)
      mover_.allocate(use.replica);
    if (reads(use.mode) && !memory_[use.replica].valid)
      fetch(claim, use.replica);
  }
  claim.reserved = true;
  return true;
}

void Coherence::fetch(const Claim& claim, ReplicaId replica) {
  const bool is_explicit = workload_.tasks[claim.task].kind == TaskKind::Copy;
  mover_.request(replica, {Urgency::Demand, is_explicit ? CopyCause::Explicit : CopyCause::Fetch, 0, claim.issue});
}

void Coherence::serve(NodeId node) {
  std::deque<ClaimId>& queue = unreserved_[node];
  if (queue.empty())
    return;
  for (; !queue.empty() && reserve(claims_[queue.front()]); queue.pop_front())
    woken_.push_back(claims_[queue.front()].owner);
  if (queue.empty()) {
    mover_.hold(node, false);
    mover_.room_changed(node);
  }
}

bool Coherence::is_ready(ClaimId id) {
  Claim& claim = claims_[id];
  if (!claim.reserved || claim.waiting)
    return false;
  for (const Use& use : claim.uses) {
    const bool lacks_input = reads(use.mode) && !memory_[use.replica].valid && memory_.is_valid_elsewhere(use.replica);
    if (lacks_input)
      fetch(claim, use.replica);
    DataState& data = memory_.data(memory_[use.replica].data);
    if (lacks_input || (writes(use.mode) && data.in_flight > 0)) {
      claim.waiting = true;
      claim.next_waiter = std::exchange(data.waiter, id);
      return false;
    }
  }
  return true;
}

void Coherence::data_changed(DataId data) {
  const auto first = static_cast<std::ptrdiff_t>(woken_.size());
  for (ClaimId id = std::exchange(memory_.data(data).waiter, 0); id != 0; id = claims_[id].next_waiter) {
    claims_[id].waiting = false;
    woken_.push_back(claims_[id].owner);
  }
  std::reverse(woken_.begin() + first, woken_.end());
}

void Coherence::invalidate(DataId data, ReplicaId kept) {
  for (ReplicaId id = memory_.data(data).first; id != 0; id = memory_[id].next) {
    mover_.cancel(id);
    if (id == kept || !memory_[id].valid)
      continue;
    memory_[id].valid = false;
    memory_.set_evicting(id, false);
    memory_.refile(id);
    mover_.room_changed(memory_[id].node);
  }
}

void Coherence::begin(ClaimId id) {
  for (const Use& use : claims_[id].uses) {
    Replica& replica = memory_[use.replica];
    replica.valid = true;
    if (writes(use.mode)) {
      ++memory_.data(replica.data).writers;
      invalidate(replica.data, use.replica);
    }
  }
}

void Coherence::release(ClaimId id) {
  const Claim& claim = claims_[id];
  for (const Use& use : claim.uses) {
    const DataId data = memory_[use.replica].data;
    --memory_[use.replica].pins;
    if (workload_.tasks[claim.task].kind == TaskKind::Merge && memory_.data(data).whole != no_data)
      invalidate(data, 0);
    memory_.refile(use.replica);
    if (writes(use.mode)) {
      --memory_.data(data).writers;
      data_changed(data);
    }
  }
  if (claim.scratch_bytes > 0)
    memory_.change_scratch(claim.node, -static_cast<std::int64_t>(claim.scratch_bytes));
  mover_.room_changed(claim.node);
  free_claims_.push_back(id);
}

void Coherence::prefetch(TaskId task, NodeId node, std::int32_t priority) {
  forget_prefetch(task);
  prefetched_[task] = node;
  for (const auto& [data, mode] : workload_.accesses[task])
    if (reads(mode)) {
      const ReplicaId id = memory_.get(data, node);
      memory_[id].dispensable = false;
      if (++memory_[id].wanted == 1)
        memory_.refile(id);
      if (!memory_[id].valid)
        mover_.request(id, {Urgency::Prefetch, CopyCause::Prefetch, priority});
    }
}

void Coherence::forget_prefetch(TaskId task) {
  const NodeId node = std::exchange(prefetched_[task], not_prefetched);
  if (node == not_prefetched)
    return;
  for (const auto& [data, mode] : workload_.accesses[task])
    if (const ReplicaId id = reads(mode) ? memory_.find(data, node) : 0; id != 0 && --memory_[id].wanted == 0)
      memory_.refile(id);
}

void Coherence::evict_first(DataId data) {
  for (ReplicaId id = memory_.data(data).first; id != 0; id = memory_[id].next) {
    memory_[id].dispensable = true;
    memory_.refile(id);
  }
}

void Coherence::write_back_when_idle(DataId data) {
  if (workload_.data[data].home != 0)
    mover_.request(memory_.get(data, 0), {Urgency::Idle, CopyCause::WriteBack});
}

void Coherence::settle() {
  do
    mover_.changed_nodes().drain([&](std::uint32_t node) { serve(static_cast<NodeId>(node)); });
  while (mover_.pump());
}

} // namespace nodetwin
