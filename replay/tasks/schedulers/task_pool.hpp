#pragma once

#include "replay/tasks/schedulers/scheduler.hpp"

#include <map>

namespace nodetwin {

/// Ready tasks, the most critical first, with the time that they all need where they wait.
class TaskPool {
public:
  struct Entry {
    TaskId task;
    double work_s;
    double copy_s;
  };
  using Entries = std::map<std::uint32_t, Entry>; ///< By Outlook::rank().
  using Position = Entries::const_iterator;

  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  Position begin() const { return entries_.begin(); }
  Position end() const { return entries_.end(); }
  TaskId first() const { return begin()->second.task; }
  double work_s() const { return work_s_; }
  double copy_s() const { return copy_s_; }

  void insert(std::uint32_t rank, const Entry& entry) {
    entries_.emplace(rank, entry);
    work_s_ += entry.work_s;
    copy_s_ += entry.copy_s;
  }

  TaskId take(Position at) {
    const Entry entry = at->second;
    entries_.erase(at);
    // Rounding must not leave work in an empty pool.
    work_s_ = empty() ? 0 : work_s_ - entry.work_s;
    copy_s_ = empty() ? 0 : copy_s_ - entry.copy_s;
    return entry.task;
  }

private:
  Entries entries_;
  double work_s_ = 0;
  double copy_s_ = 0;
};

/// A task in a pool, and what taking it would cost.
struct Choice {
  TaskPool* pool = nullptr;
  TaskPool::Position at{};
  double cost = never;

  explicit operator bool() const { return pool != nullptr; }
  TaskId task() const { return at->second.task; }
};

enum class From { MostCritical, LeastCritical };

/// Looks at a few tasks at one end of the pool, for one that costs less than `best`.
/// `cost` gets an entry and the best cost so far, and gives `never` to pass it over.
template <class Cost>
Choice cheapest(TaskPool& pool, From from, std::size_t window, const Cost& cost, Choice best = {}) {
  auto next = from == From::LeastCritical ? pool.end() : pool.begin();
  for (std::size_t left = std::min(window, pool.size()); left > 0; --left) {
    const auto at = from == From::LeastCritical ? --next : next++;
    if (const double offer = cost(at->second, best.cost); offer < best.cost)
      best = {&pool, at, offer};
  }
  return best;
}

} // namespace nodetwin
