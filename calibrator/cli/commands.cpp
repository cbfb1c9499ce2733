#include "calibrator/cli/commands.hpp"

namespace nodetwin {

int run_calibrator(int argc, const char* const* argv) {
  const std::vector<CommandInfo> commands{
      {"", make_measure_command, "", "nodetwin-calibrate -o mybox"},
      {"record", make_record_command, "Run a CUDA program, and write a trace of it for 'nodetwin replay'",
       "nodetwin-calibrate record -o trace.json.gz -- ./app"},
      {"pingpong", make_pingpong_command, "Bounce a buffer between two memory nodes, for real",
       "nodetwin-calibrate pingpong RAM CUDA0 --size 32MiB --iterations 100"},
      {"kernels", make_kernels_command, "Add the tile kernels' durations to a platform, and run the pipeline trials",
       "nodetwin-calibrate kernels -o mybox"},
  };
  return run_program("nodetwin-calibrate",
                     "Measure this machine once, and write a platform that nodetwin simulates anywhere.", commands,
                     argc, argv);
}

} // namespace nodetwin
