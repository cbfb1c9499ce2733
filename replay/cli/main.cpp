#include "replay/cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace nodetwin;
  const std::vector<CommandInfo> commands{
      {"show", make_show_command, "Print a platform's workers, topology, matrices and affinity",
       "nodetwin show h100 --info"},
      {"check", make_check_command, "Look for damaged files and doubtful figures", "nodetwin check h100"},
      {"validate", make_validate_command, "Compare simulation with the real trials that the fit never saw",
       "nodetwin validate h100 --max-error 10%"},
      {"transfer", make_transfer_command, "Simulate copies that start together",
       "nodetwin transfer h100 RAM:CUDA0:32MiB CUDA0:RAM:32MiB"},
      {"pingpong", make_pingpong_command, "Simulate a buffer that bounces between two memory nodes",
       "nodetwin pingpong h100 RAM CUDA0 --size 32MiB"},
      {"replay", make_replay_command, "Simulate a traced program, or a task graph under a scheduler",
       "nodetwin replay h100 trace.json.gz --explain --report run.html"},
      {"run", make_run_command, "Run a CUDA program on a simulated machine",
       "nodetwin run h800x8 --kernel 'stencil*=4ns/block' --report run.html -- ./app"},
      {"sweep", make_sweep_command, "Replay every combination of platforms, workloads, schedulers and settings",
       "nodetwin sweep h100,h200 cholesky:tiles=20,tile=2048 --scheduler dmda,dmdas --set gpus=1,2,4 -o sweep"},
      {"collective", make_collective_command, "Simulate a collective, and print what nccl-tests would",
       "nodetwin collective h800x8 all-reduce --size 1MiB,1GiB"},
      {"compose", make_compose_command, "Make a platform from data sheets, or from another platform",
       "nodetwin compose --gpu a100-sxm --count 8 -o dgx"},
      {"learn", make_learn_command, "Write a copy of a platform with kernel models learned from traces",
       "nodetwin learn h100 run1/tasks.rec run2/tasks.rec -o h100-learned"},
      {"import", make_import_command, "Make a platform from other tools' files",
       "nodetwin import nvbandwidth.txt topo.txt -o mymachine"},
      {"export", make_export_command, "Write a platform as StarPU's, SkePU's or SMPI's files",
       "nodetwin export h100 --to starpu -o sampling"},
      {"diff", make_diff_command, "Compare two platforms, and tell real changes from noise",
       "nodetwin diff h100 h800x8"},
      {"calibrate", make_calibrate_command, "Refused: only nodetwin-calibrate measures, on the real machine",
       "nodetwin-calibrate -o mybox"},
  };
  return run_program("nodetwin", "Simulate a calibrated CPU+GPU machine with SimGrid. Never measures.", commands, argc,
                     argv);
}
