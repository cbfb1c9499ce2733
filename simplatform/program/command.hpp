#pragma once

#include "simplatform/base/error.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

/// What both programs share: commands, and how failures become exit codes.
namespace nodetwin {

/// Declares a command's arguments to CLI11, whose header is too slow to compile in every file.
/// Values stay text: the parse_ functions of units.hpp read them. A value that is set beforehand is the default.
class Arguments {
public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  void positional(const std::string& name, std::string& value, const std::string& help);
  void positional(const std::string& name, std::vector<std::string>& values, const std::string& help);
  /// `names` is like "-o,--output"; `placeholder` stands for the value in the help.
  void option(const std::string& names, const std::string& placeholder, std::string& value, const std::string& help);
  void required(const std::string& names, const std::string& placeholder, std::string& value, const std::string& help);
  /// May be repeated.
  void option(const std::string& names, const std::string& placeholder, std::vector<std::string>& values,
              const std::string& help);
  void flag(const std::string& names, bool& value, const std::string& help);
  void json_flag(bool& value) { flag("--json", value, "Print the result as JSON, in seconds and bytes"); }
  /// Accepts whatever else is on the command line.
  void ignore_the_rest();

private:
  CLI::App& app_;
};

class Command {
public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;
  /// Results go to standard output. Failures are thrown as Error.
  virtual ExitCode run() = 0;
};

struct CommandInfo {
  int rank = 0;       ///< Its place in the help.
  std::string name{}; ///< Empty for what the program does without a command.
  std::string summary{};
  std::string example{};
};

bool register_command(CommandInfo info, std::unique_ptr<Command> command);

/// At the end of a command's file: `const bool show_registered = register_command<ShowCommand>({...});`
template <class Concrete>
bool register_command(CommandInfo info) {
  return register_command(std::move(info), std::make_unique<Concrete>());
}

/// Parses the command line, runs the chosen command, prints any failure and returns the exit code.
int run_program(const std::string& name, const std::string& summary, int argc, const char* const* argv);

/// To standard error.
void warn(const std::string& message);
void warn(const Warnings& warnings);

} // namespace nodetwin
