#include "replay/tasks/readers/load_workload.hpp"

#include "replay/tasks/generators/generators.hpp"
#include "replay/tasks/readers/dot_reader.hpp"
#include "replay/tasks/readers/json_reader.hpp"
#include "replay/tasks/readers/trace_reader.hpp"

#include <fmt/core.h>

namespace nodetwin {

Workload load_workload(const std::string& argument, Warnings& warnings) {
  const std::filesystem::path file = argument;
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) {
    if (names_generator(argument))
      return generate(argument);
    throw InputError({argument},
                     fmt::format("there is no such file, and it names no generator ({})", generator_names()));
  }
  if (std::filesystem::is_directory(file, ignored))
    return read_trace(file / "tasks.rec", warnings);
  const std::string extension = to_lower(file.extension().string());
  if (extension == ".dot" || extension == ".gv")
    return read_dot_workload(read_text(file), warnings);
  if (extension == ".rec")
    return read_trace(file, warnings);
  std::ifstream in = open_text(file);
  return read_json_workload(in, argument, warnings);
}

} // namespace nodetwin
