#pragma once

#include "simplatform/base/json.hpp"

#include <functional>

/// Work in child processes, which keeps its memory and its crashes out of this one. A job's result is JSON.
namespace nodetwin {

struct JobResult {
  ExitCode code = ExitCode::Done;
  Json value{}; ///< What the job returned or, if it failed, its message.

  /// Throws the job's Error if it failed.
  const Json& require() const;
};

/// The cores that this process may use.
std::size_t usable_cores();

/// Calls `work` with each index below `count`, each in a process of its own, `processes` at a time. Calls `done` here,
/// as each ends. No process outlives the call, or this process.
void run_jobs(std::size_t count, std::size_t processes, const std::function<Json(std::size_t)>& work,
              const std::function<void(std::size_t, const JobResult&)>& done);
/// The same, giving the results by index.
std::vector<JobResult> run_jobs(std::size_t count, std::size_t processes, const std::function<Json(std::size_t)>& work);

/// One job. An Error thrown there is thrown again here; a child that dies is a MachineError.
Json run_isolated(const std::function<Json()>& work);

} // namespace nodetwin
