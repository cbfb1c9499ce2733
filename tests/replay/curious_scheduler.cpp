#include "replay/tasks/schedulers/scheduler.hpp"

#include <csignal>
#include <vector>

/// Runs the newest task on the first worker. It crashes on the task or the kernel that its parameter `crash` names.
class Curious final : public nodetwin::Scheduler {
public:
  explicit Curious(nodetwin::MachineState& machine)
      : machine_(machine), crash_(machine.parameter_text("crash", "never")) {}

  nodetwin::WorkerId push(nodetwin::TaskId task, nodetwin::WorkerId /*released_by*/) override {
    if (machine_.task_name(task) == crash_ || machine_.kernel_name(task) == crash_)
      std::raise(SIGSEGV);
    ready_.push_back(task);
    return 0;
  }

  nodetwin::TaskId pop(nodetwin::WorkerId /*worker*/) override {
    const nodetwin::TaskId task = ready_.back();
    ready_.pop_back();
    return task;
  }

private:
  nodetwin::MachineState& machine_;
  std::string crash_;
  std::vector<nodetwin::TaskId> ready_;
};

NODETWIN_SCHEDULER(Curious)
