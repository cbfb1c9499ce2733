#pragma once

#include "replay/tasks/schedulers/scheduler.hpp"

#include <deque>
#include <functional>
#include <map>
#include <vector>

namespace nodetwin {

/// Tasks by falling priority, and within one priority in the order pushed.
class TaskQueue {
public:
  struct Entry {
    TaskId task;
    std::uint32_t order; ///< For comparing the heads of several queues.
  };

  bool empty() const { return levels_.empty(); }
  void push(Entry entry, std::int32_t priority) { levels_[priority].push_back(entry); }
  std::int32_t top_priority() const { return levels_.begin()->first; }
  /// The tasks of the top priority, oldest first.
  const std::deque<Entry>& top() const { return levels_.begin()->second; }

  TaskId take(std::size_t index) {
    std::deque<Entry>& level = levels_.begin()->second;
    const TaskId task = level[index].task;
    if (index == 0)
      level.pop_front();
    else
      level.erase(level.begin() + static_cast<std::ptrdiff_t>(index));
    if (level.empty())
      levels_.erase(levels_.begin());
    return task;
  }

private:
  std::map<std::int32_t, std::deque<Entry>, std::greater<>> levels_;
};

/// Sorts tasks by who can run them, so that a worker never has to look through tasks that it cannot.
class Audiences {
public:
  explicit Audiences(const MachineState& machine);

  /// Tasks with the same audience can be run by the same workers. Audiences count from 0.
  std::size_t of(TaskId task);
  /// The audiences seen so far that include the worker.
  const std::vector<std::size_t>& including(WorkerId worker) const { return by_worker_[worker]; }

private:
  const MachineState& machine_;
  std::map<std::pair<WorkerId, std::string>, std::size_t> known_;
  std::pair<WorkerId, std::string> key_;
  std::vector<std::vector<std::size_t>> by_worker_;
};

/// One queue as its users see it, kept as one for each audience.
class SharedQueue {
public:
  void push(std::size_t audience, TaskId task, std::int32_t priority);
  /// The oldest or the newest task of the top priority among these audiences; no_task if there is none.
  TaskId pop(const std::vector<std::size_t>& audiences, bool newest = false);
  bool empty() const { return size_ == 0; }

private:
  std::map<std::size_t, TaskQueue> queues_;
  std::uint32_t pushed_ = 0;
  std::size_t size_ = 0;
};

} // namespace nodetwin
