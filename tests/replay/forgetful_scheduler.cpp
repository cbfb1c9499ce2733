#include "replay/tasks/schedulers/scheduler.hpp"

/// Loses every task.
class Forgetful final : public nodetwin::Scheduler {
public:
  explicit Forgetful(nodetwin::MachineState& /*machine*/) {}
  nodetwin::WorkerId push(nodetwin::TaskId /*task*/, nodetwin::WorkerId /*released_by*/) override { return 0; }
  nodetwin::TaskId pop(nodetwin::WorkerId /*worker*/) override { return nodetwin::no_task; }
};

NODETWIN_SCHEDULER(Forgetful)
