#pragma once

#include <cstddef>
#include <string>

namespace nodetwin {

/// This process's share of a sweep: the points whose number is `rank` modulo `count`.
struct SweepPart {
  std::size_t rank = 0;
  std::size_t count = 1;
  std::size_t cores = 1; ///< Its share of this machine.
};

/// From `part` ("2/8", counting from 1) if that is not empty, else from what mpirun, srun or a Slurm array put in the
/// environment. The ranks of an array's tasks multiply.
SweepPart find_sweep_part(const std::string& part);

} // namespace nodetwin
