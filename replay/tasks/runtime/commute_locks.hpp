#pragma once

#include "replay/tasks/graph/workload.hpp"

#include <list>
#include <unordered_map>

namespace nodetwin {

/// Lets the tasks that commute on a piece of data take turns. A task joins the line of all its data at once, so the
/// oldest can always go.
class CommuteLocks {
public:
  explicit CommuteLocks(const Workload& workload) : workload_(workload) {}

  /// Returns whether the task may go now; otherwise a later leave() hands it over.
  bool join(TaskId task) {
    for (const auto& [data, mode] : workload_.accesses[task])
      if (mode == Mode::Commute)
        lines_[data].push_back(task);
    return is_first(task);
  }

  template <class Admit>
  void leave(TaskId task, const Admit& admit) {
    if (lines_.empty())
      return;
    for (const auto& [data, mode] : workload_.accesses[task]) {
      if (mode != Mode::Commute)
        continue;
      std::list<TaskId>& line = lines_[data];
      line.pop_front();
      if (line.empty())
        lines_.erase(data);
      else if (is_first(line.front()))
        admit(line.front());
    }
  }

  bool is_first(TaskId task) const {
    if (lines_.empty())
      return true;
    for (const auto& [data, mode] : workload_.accesses[task])
      if (mode == Mode::Commute && lines_.at(data).front() != task)
        return false;
    return true;
  }

private:
  const Workload& workload_;
  std::unordered_map<DataId, std::list<TaskId>> lines_;
};

} // namespace nodetwin
