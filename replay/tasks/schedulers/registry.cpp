#include "replay/tasks/schedulers/registry.hpp"

#include "replay/tasks/schedulers/plugin.hpp"
#include "replay/tasks/schedulers/policies.hpp"
#include "simplatform/base/text.hpp"

#include <fmt/format.h>

#include <array>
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

/// A path may have colons of its own.
std::string policy_part(const std::string& text) {
  const std::size_t equals = text.find('=', text.rfind('/') + 1);
  return equals == std::string::npos ? text : text.substr(0, text.find(':', text.rfind('/') + 1));
}

} // namespace

std::string scheduler_file(const std::string& text) {
  const std::string policy = policy_part(text);
  return policy.ends_with(".so") || policy.find('/') != std::string::npos ? policy : "";
}

SchedulerChoice find_scheduler(const std::string& text) {
  const std::string policy = policy_part(text);
  SchedulerChoice choice{.parameters =
                             parse_assignments(std::string_view(text).substr(std::min(text.size(), policy.size() + 1)),
                                               {"--scheduler " + text})};
  for (const auto& [known, make] : built_in_schedulers)
    if (equals_ignoring_case(policy, known))
      choice.make = make;
  if (!choice.make && !scheduler_file(text).empty())
    choice.make = load_scheduler(policy);
  if (!choice.make)
    throw InputError(fmt::format("unknown scheduler {}; choose {}", quote(policy), scheduler_help()));
  return choice;
}

std::vector<std::string> scheduler_names() {
  std::vector<std::string> names;
  names.reserve(built_in_schedulers.size());
  for (const auto& entry : built_in_schedulers)
    names.emplace_back(entry.first);
  return names;
}

std::string scheduler_help() {
  return fmt::format("{}, {} or the path of a .so, perhaps with :KEY=VALUE; the default is {}, and {} for a trace",
                     fmt::join(scheduler_names(), ", "), recorded_scheduler, default_scheduler, recorded_scheduler);
}

} // namespace nodetwin
