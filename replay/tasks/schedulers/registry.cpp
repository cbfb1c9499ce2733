#include "replay/tasks/schedulers/registry.hpp"

#include "replay/tasks/schedulers/policies.hpp"
#include "simplatform/base/text.hpp"

#include <fmt/format.h>

#include <array>
#include <dlfcn.h>
#include <fmt/ranges.h>

namespace nodetwin {

namespace {

constexpr std::array<std::pair<std::string_view, std::unique_ptr<Scheduler> (*)(MachineState&)>, 11>
    built_in_schedulers{{
        {"twin", make_twin},
        {"eager", make_eager},
        {"prio", make_prio},
        {"random", make_random},
        {"lws", make_lws},
        {"dm", make_dm},
        {"dmda", make_dmda},
        {"dmdar", make_dmdar},
        {"dmdas", make_dmdas},
        {"heft", make_heft},
        {"given", make_given},
    }};

/// The library stays loaded: the scheduler's code lives in it.
SchedulerFactory load_scheduler(const std::string& file) {
  void* library = dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW);
  if (library == nullptr)
    throw InputError(fmt::format("cannot load the scheduler: {}", dlerror()));
  const auto make = reinterpret_cast<Scheduler* (*)(int, MachineState&)>(dlsym(library, "nodetwin_make_scheduler"));
  if (make == nullptr)
    throw InputError({file}, "this library has no scheduler; end its source with NODETWIN_SCHEDULER(YourClass)");
  return [make, file](MachineState& machine) {
    std::unique_ptr<Scheduler> scheduler(make(scheduler_interface, machine));
    if (!scheduler)
      throw InputError({file}, "this scheduler was built for another version of nodetwin; build it again");
    return scheduler;
  };
}

} // namespace

SchedulerFactory find_scheduler(const std::string& name) {
  for (const auto& [known, make] : built_in_schedulers)
    if (equals_ignoring_case(name, known))
      return make;
  if (name.ends_with(".so") || name.find('/') != std::string::npos)
    return load_scheduler(name);
  throw InputError(fmt::format("unknown scheduler {}; choose {}", quote(name), scheduler_help()));
}

std::vector<std::string> scheduler_names() {
  std::vector<std::string> names;
  names.reserve(built_in_schedulers.size());
  for (const auto& entry : built_in_schedulers)
    names.emplace_back(entry.first);
  return names;
}

std::string scheduler_help() {
  return fmt::format("{}, {} or the path of a .so; the default is {}, and {} for a trace",
                     fmt::join(scheduler_names(), ", "), recorded_scheduler, default_scheduler, recorded_scheduler);
}

} // namespace nodetwin
