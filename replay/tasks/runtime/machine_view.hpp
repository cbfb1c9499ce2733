#pragma once

#include "replay/tasks/runtime/coherence.hpp"
#include "replay/tasks/runtime/costs.hpp"

namespace nodetwin {

/// The runtime's parts, behind the interface that policies see.
class MachineView final : public MachineState {
public:
  MachineView(const Engine& engine, const Workload& workload, const Crew& crew, const Costs& costs,
              const Memory& memory, const Mover& mover, Coherence& coherence, std::uint64_t seed);

  double now() const override { return memory_.now; }
  std::span<const Worker> workers() const override { return crew_.workers; }
  std::size_t node_count() const override { return memory_.node_count(); }
  std::uint64_t seed() const override { return seed_; }

  std::span<const TaskId> tasks() const override { return workload_.order; }
  bool needs_worker(TaskId task) const override { return workload_.tasks[task].kind == TaskKind::Compute; }
  std::span<const TaskId> predecessors(TaskId task) const override { return workload_.predecessors[task]; }
  std::span<const TaskId> successors(TaskId task) const override { return workload_.successors[task]; }
  std::span<const Access> accesses(TaskId task) const override { return workload_.accesses[task]; }
  std::int32_t priority(TaskId task) const override { return workload_.tasks[task].priority; }
  double submit_s(TaskId task) const override { return workload_.tasks[task].submit_s; }
  WorkerId bound_worker(TaskId task) const override { return costs_.bound_worker(task); }
  double duration(TaskId task, WorkerId worker) const override { return costs_.duration(task, worker); }
  std::span<const double> durations(TaskId task) const override { return costs_.durations(task); }

  std::size_t data_count() const override { return workload_.data.size(); }
  std::uint64_t bytes(DataId data) const override { return memory_.data(data).bytes; }
  bool is_valid(DataId data, std::size_t node) const override { return memory_[memory_.find(data, node)].valid; }
  std::uint64_t missing_bytes(TaskId task, std::size_t node) const override;
  std::uint64_t capacity(std::size_t node) const override { return memory_.capacity(node); }

  std::span<const double> transfer_estimates(TaskId task, Estimate estimate) const override;
  double transfer_estimate(TaskId task, std::size_t node, Estimate estimate) const override;
  double copy_seconds(std::size_t src, std::size_t dst, std::uint64_t bytes) const override;
  double backlog_s(std::size_t node) const override { return mover_.backlog_s(node); }

  void prefetch(TaskId task, WorkerId worker, std::int32_t priority) override {
    coherence_.prefetch(task, crew_.workers.at(worker).node, priority);
  }
  void evict_first(DataId data) override { coherence_.evict_first(data); }

private:
  double fetch_estimate(DataId data, NodeId node, Estimate estimate) const;

  const Workload& workload_;
  const Crew& crew_;
  const Costs& costs_;
  const Memory& memory_;
  const Mover& mover_;
  Coherence& coherence_;
  std::uint64_t seed_;
  std::vector<NodeId> worker_nodes_;
  std::vector<double> pessimism_; ///< By source, then destination: StarPU's factor on size / bandwidth.
  mutable std::vector<double> estimates_;
  mutable std::vector<std::uint8_t> present_;
};

} // namespace nodetwin
