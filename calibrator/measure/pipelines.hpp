#pragma once

#include "calibrator/measure/bench.hpp"

#include <span>

/// Whole programs, run for real so that `nodetwin validate` can check its prediction of them.
namespace nodetwin {

/// Each chunk, a tile of floats, is uploaded, worked on and downloaded on one stream. Chunks take the streams in turn.
struct Pipeline {
  TileKernel kernel = TileKernel::Scal;
  int calls = 1; ///< For each chunk.
  int order = 0;
  std::size_t streams = 1;
  MemoryKind memory = MemoryKind::Pinned;
};

/// The pipelines of the first device that has tile kernels and room for them; none without one.
class PipelineTrials {
public:
  explicit PipelineTrials(Machine& machine);

  /// A bench that was made for these has the memory for the pipelines.
  std::vector<Experiment> needs() const;
  std::vector<Probe> probes(Bench& bench) const;
  /// From the times of the probes, in their order.
  std::vector<ProgramTrial> results(std::span<const std::vector<Timing>> times) const;

private:
  Probe probe(Bench& bench, const Pipeline& pipeline) const;

  Machine& machine_;
  Device* device_ = nullptr;
  std::unique_ptr<TileKernels> kernels_;
  std::vector<Pipeline> pipelines_;
};

} // namespace nodetwin
