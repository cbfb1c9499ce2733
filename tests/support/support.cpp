#include "tests/support/support.hpp"
#include "simplatform/base/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <sys/wait.h>

namespace nodetwin::testing {

fs::path source_dir() {
  return NODETWIN_SOURCE_DIR;
}

fs::path build_dir() {
  return NODETWIN_BUILD_DIR;
}

std::optional<fs::path> outside_data() {
  const char* folder = std::getenv("NODETWIN_TEST_DATA");
  if (folder != nullptr && *folder != '\0')
    return folder;
  BOOST_TEST_MESSAGE("SKIPPED: NODETWIN_TEST_DATA is not set");
  return std::nullopt;
}

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "nodetwin-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw MachineError("cannot create " + name);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view content) const {
  fs::create_directories((path_ / name).parent_path());
  write_file(path_ / name, content);
  return path_ / name;
}

Outcome Scratch::run(const std::string& command) const {
  return shell("cd '" + path_.string() + "'\n" + command);
}

Json Outcome::json() const {
  BOOST_TEST_REQUIRE(code == 0, "exit " << code << ": " << err);
  return Json::parse(out);
}

Outcome shell(const std::string& command) {
  const Scratch scratch;
  const std::string script =
      scratch.write("script", fmt::format("export PATH='{}/bin':$PATH XDG_DATA_HOME='{}'\nunset NODETWIN_PATH\n{}\n",
                                          build_dir().string(), scratch / "data", command));
  const std::string line = fmt::format("bash '{}' </dev/null >'{}' 2>'{}'", script, scratch / "out", scratch / "err");
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_text(scratch / "out").content,
          read_text(scratch / "err").content};
}

bool has_program(const std::string& name) {
  const bool found = shell("command -v " + name).code == 0;
  if (!found)
    BOOST_TEST_MESSAGE("SKIPPED: " << name << " is not installed");
  return found;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

void check_failure(const Outcome& outcome, ExitCode code, const std::vector<std::string>& parts) {
  BOOST_TEST(outcome.code == static_cast<int>(code), "exit " << outcome.code << ": " << outcome.err);
  for (const std::string& part : parts)
    BOOST_TEST(contains(outcome.err, part), "\"" << part << "\" is not in: " << outcome.err);
}

void check_error(const std::function<void()>& action, ExitCode code, const std::vector<std::string>& parts) {
  Outcome outcome{0, "", "nothing was thrown"};
  try {
    action();
  } catch (const Error& failure) {
    outcome = {static_cast<int>(failure.code()), "", failure.what()};
  }
  check_failure(outcome, code, parts);
}

void check_told(const Json& list, const std::vector<std::string>& parts) {
  const auto has_all = [&](const Json& text) {
    return std::ranges::all_of(parts, [&](const std::string& part) { return contains(text.get<std::string>(), part); });
  };
  BOOST_TEST(std::any_of(list.begin(), list.end(), has_all), Json(parts).dump() << " is not in " << list.dump());
}

Platform round_platform(std::size_t cores, std::size_t gpus, double share_Bps) {
  Platform platform{.name = "round", .hosts = {{.name = "MAIN"}, {.name = "RAM"}}};
  platform.links.push_back({.name = "Share", .bandwidth_Bps = share_Bps});
  for (std::size_t core = 0; core < cores; ++core)
    platform.hosts.push_back({.name = host_name(HostKind::Cpu, core)});
  const auto join = [&](const std::string& src, const std::string& dst) {
    platform.links.push_back({.name = src + "-" + dst, .bandwidth_Bps = 1e9, .latency_s = 10e-6});
    platform.routes.push_back({src, dst, {src + "-" + dst, "Share"}});
  };
  for (std::size_t gpu = 0; gpu < gpus; ++gpu) {
    const std::string name = host_name(HostKind::Cuda, gpu);
    platform.hosts.push_back({.name = name});
    join("RAM", name);
    join(name, "RAM");
  }
  return platform;
}

} // namespace nodetwin::testing
