#include "simplatform/simplatform.hpp"

#include <cstdio>
#include <cstdlib>

/// SimGrid calls this when a program names this shared object as its platform file. That program expects no
/// exception, so a failure ends it as it would end nodetwin: one message, and the same exit code.
extern "C" void load_platform(const simgrid::s4u::Engine& engine) {
  try {
    const char* platform = std::getenv("NODETWIN_PLATFORM");
    if (platform == nullptr || *platform == '\0')
      throw nodetwin::InputError("set NODETWIN_PLATFORM to a platform's folder, XML file or name, such as h100");
    const nodetwin::Machine machine(platform);
    for (const std::string& warning : machine.warnings())
      std::fprintf(stderr, "warning: %s\n", warning.c_str());
    const char* memory = std::getenv("NODETWIN_MEMORY");
    machine.load_into(engine, memory != nullptr && *memory != '\0' ? memory : "pinned");
  } catch (const nodetwin::Error& failure) {
    std::fprintf(stderr, "nodetwin: %s\n", failure.what());
    std::fflush(nullptr);
    std::_Exit(static_cast<int>(failure.code()));
  }
}
