#include "replay/tasks/schedulers/plugin.hpp"

#include "simplatform/base/error.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>

namespace nodetwin {

namespace {

constexpr std::array<int, 5> crash_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

/// Set while a policy's code runs.
const char* volatile crash_message = nullptr;

void report_crash(int number) {
  if (const char* message = crash_message;
      message != nullptr && write(STDERR_FILENO, message, std::strlen(message)) >= 0)
    _exit(static_cast<int>(ExitCode::BadInput));
  std::signal(number, SIG_DFL);
  std::raise(number);
}

/// On a stack of their own, because the crash may be an endless recursion.
void catch_crashes() {
  static std::array<char, 1U << 16U> stack;
  const stack_t own_stack{stack.data(), 0, stack.size()};
  sigaltstack(&own_stack, nullptr);
  struct sigaction action {};
  action.sa_handler = report_crash;
  action.sa_flags = SA_ONSTACK;
  for (const int number : crash_signals)
    sigaction(number, &action, nullptr);
}

class GuardedScheduler final : public Scheduler {
public:
  using Make = Scheduler* (*)(int, MachineState&);

  GuardedScheduler(const std::string& file, Make make, MachineState& machine)
      : file_(file), message_(fmt::format(
                         "nodetwin: {}: this scheduler crashed; run nodetwin under a debugger to see where\n", file)) {
    catch_crashes();
    // Each version of the interface only adds to the one before.
    for (int version = scheduler_interface; version > 0 && !policy_; --version)
      policy_.reset(guarded([&] { return make(version, machine); }));
    if (!policy_)
      throw InputError({file}, "this scheduler was built for a newer nodetwin; build it again");
  }

  WorkerId push(TaskId task, WorkerId released_by) override {
    return guarded([&] { return policy_->push(task, released_by); });
  }
  TaskId pop(WorkerId worker) override {
    return guarded([&] { return policy_->pop(worker); });
  }
  void started(TaskId task, WorkerId worker) override {
    guarded([&] { policy_->started(task, worker); });
  }
  void finished(TaskId task, WorkerId worker) override {
    guarded([&] { policy_->finished(task, worker); });
  }
  bool fixes_order() const override { return policy_->fixes_order(); }
  Eviction eviction() const override { return policy_->eviction(); }

private:
  template <class Call>
  std::invoke_result_t<Call> guarded(const Call& call) const {
    struct Scope {
      ~Scope() { crash_message = nullptr; }
    } const scope;
    crash_message = message_.c_str();
    try {
      return call();
    } catch (const Error&) {
      throw;
    } catch (const std::exception& failure) {
      throw InputError({file_}, fmt::format("this scheduler failed: {}", failure.what()));
    } catch (...) {
      throw InputError({file_}, "this scheduler threw an exception");
    }
  }

  std::string file_;
  std::string message_;
  std::unique_ptr<Scheduler> policy_;
};

} // namespace

SchedulerFactory load_scheduler(const std::string& file) {
  void* library = dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW);
  if (library == nullptr)
    throw InputError(fmt::format("cannot load the scheduler: {}", dlerror()));
  const auto make = reinterpret_cast<GuardedScheduler::Make>(dlsym(library, "nodetwin_make_scheduler"));
  if (make == nullptr)
    throw InputError({file}, "this library has no scheduler; end its source with NODETWIN_SCHEDULER(YourClass)");
  return [make, file](MachineState& machine) { return std::make_unique<GuardedScheduler>(file, make, machine); };
}

} // namespace nodetwin
