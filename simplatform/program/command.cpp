#include "simplatform/program/command.hpp"

#include "simplatform/base/text.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace nodetwin {

namespace {

struct RegisteredCommand {
  CommandInfo info;
  std::unique_ptr<Command> command;
};

std::vector<RegisteredCommand>& registered_commands() {
  static std::vector<RegisteredCommand> commands;
  return commands;
}

ExitCode parse_and_run(CLI::App& app, int argc, const char* const* argv) {
  std::vector<RegisteredCommand>& commands = registered_commands();
  std::ranges::sort(commands, {}, [](const RegisteredCommand& entry) { return entry.info.rank; });
  Command* chosen = nullptr;
  for (RegisteredCommand& entry : commands) {
    CLI::App* parser = &app;
    if (entry.info.name.empty())
      chosen = entry.command.get();
    else
      parser = app.add_subcommand(entry.info.name, entry.info.summary)->callback([&] { chosen = entry.command.get(); });
    parser->footer("Example:\n  " + entry.info.example);
    Arguments arguments(*parser);
    entry.command->declare(arguments);
  }
  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitCode::Done;
  } catch (const CLI::ParseError& failure) {
    const std::string command = app.get_subcommands().empty() ? "" : " " + app.get_subcommands().front()->get_name();
    throw InputError(fmt::format("{}; see '{}{} --help'", failure.what(), app.get_name(), command));
  }
  if (chosen == nullptr)
    throw InputError("a command is needed\n\n" + app.help());
  const ExitCode code = chosen->run();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw MachineError("cannot write to standard output");
  return code;
}

} // namespace

void Arguments::positional(const std::string& name, std::string& value, const std::string& help) {
  app_.add_option(name, value, help)->required()->type_name("");
}

void Arguments::positional(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  app_.add_option(name, values, help)->required()->type_name("");
}

void Arguments::option(const std::string& names, const std::string& placeholder, std::string& value,
                       const std::string& help) {
  app_.add_option(names, value, help)->type_name(placeholder)->capture_default_str();
}

void Arguments::required(const std::string& names, const std::string& placeholder, std::string& value,
                         const std::string& help) {
  app_.add_option(names, value, help)->type_name(placeholder)->required();
}

void Arguments::option(const std::string& names, const std::string& placeholder, std::vector<std::string>& values,
                       const std::string& help) {
  app_.add_option(names, values, help)->type_name(placeholder)->allow_extra_args(false);
}

void Arguments::flag(const std::string& names, bool& value, const std::string& help) {
  app_.add_flag(names, value, help);
}

void Arguments::ignore_the_rest() {
  app_.allow_extras();
}

bool register_command(CommandInfo info, std::unique_ptr<Command> command) {
  registered_commands().push_back({std::move(info), std::move(command)});
  return true;
}

int run_program(const std::string& name, const std::string& summary, int argc, const char* const* argv) {
  const auto fail = [&](ExitCode code, std::string_view message) {
    fmt::print(stderr, "{}: {}\n", name, message);
    return static_cast<int>(code);
  };
  try {
    CLI::App app(summary, name);
    app.set_version_flag("--version", name + " " NODETWIN_VERSION);
    app.footer(fmt::format("'{} COMMAND --help' describes a command, with an example.", name));
    return static_cast<int>(parse_and_run(app, argc, argv));
  } catch (const Error& failure) {
    return fail(failure.code(), failure.what());
  } catch (const std::bad_alloc&) {
    return fail(ExitCode::MachineFailed, "out of memory");
  } catch (const std::exception& failure) {
    return fail(ExitCode::MachineFailed, failure.what());
  }
}

void warn(const std::string& message) {
  fmt::print(stderr, "warning: {}\n", message);
}

void warn(const Warnings& warnings) {
  for (const std::string& message : warnings)
    warn(message);
}

} // namespace nodetwin
