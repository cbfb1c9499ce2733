#include "calibrator/measure/pipelines.hpp"

#include "calibrator/measure/kernels.hpp"
#include "simplatform/base/json.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/core.h>

namespace nodetwin {

namespace {

constexpr std::uint64_t pipeline_bytes = 64 * MiB;

std::uint64_t chunk_bytes(const Pipeline& pipeline) {
  return sizeof(float) * pipeline.order * pipeline.order;
}

/// Scaling is bound by the bus, and four products for each chunk by the device.
std::vector<Pipeline> usual_pipelines() {
  std::vector<Pipeline> pipelines;
  for (const auto& [kernel, calls, order] : {std::tuple(TileKernel::Scal, 1, 512),
                                             {TileKernel::Scal, 1, 1024},
                                             {TileKernel::Scal, 1, 2048},
                                             {TileKernel::Gemm, 4, 1024},
                                             {TileKernel::Gemm, 4, 2048}}) {
    for (const std::size_t streams : {1, 2, 3, 4})
      pipelines.push_back({kernel, calls, order, streams, MemoryKind::Pinned});
    if (order > 512)
      for (const std::size_t streams : {1, 4})
        pipelines.push_back({kernel, calls, order, streams, MemoryKind::Pageable});
  }
  return pipelines;
}

std::string pipeline_workload(const Pipeline& pipeline, const MeasuredNode& device) {
  const bool multiplies = pipeline.kernel == TileKernel::Gemm;
  const std::uint64_t bytes = chunk_bytes(pipeline);
  Json data = Json::array();
  Json tasks = Json::array();
  if (multiplies)
    for (const char* factor : {"A", "B"})
      data.push_back({{"id", factor}, {"bytes", bytes}, {"home", device.name}});
  for (std::uint64_t chunk = 0; chunk < pipeline_bytes / bytes; ++chunk) {
    const std::string id = fmt::format("c{}", chunk);
    const std::string stream = fmt::format("s{}", chunk % pipeline.streams);
    data.push_back({{"id", id}, {"bytes", bytes}, {"home", device.near}, {"memory", to_string(pipeline.memory)}});
    tasks.push_back({{"id", "up-" + id}, {"copy", {{"data", id}, {"to", device.name}}}, {"stream", stream}});
    // A download into pageable memory holds the host thread, which can issue nothing more until it ends.
    if (pipeline.memory == MemoryKind::Pageable && chunk > 0)
      tasks.back()["after"] = Json::array({fmt::format("down-c{}", chunk - 1)});
    for (int call = 0; call < pipeline.calls; ++call)
      tasks.push_back({{"id", fmt::format("k{}-{}", call, id)},
                       {"kernel", kernel_name(pipeline.kernel, false)},
                       {"reads", multiplies ? Json::array({"A", "B", id}) : Json::array({id})},
                       {"writes", Json::array({id})},
                       {"on", device.name},
                       {"stream", stream}});
    tasks.push_back({{"id", "down-" + id}, {"copy", {{"data", id}, {"to", device.near}}}, {"stream", stream}});
  }
  return Json{{"data", data}, {"tasks", tasks}}.dump();
}

std::vector<Experiment> pipeline_needs(const MeasuredNode& device) {
  std::vector<Experiment> copies;
  for (const MemoryKind memory : {MemoryKind::Pinned, MemoryKind::Pageable})
    copies.push_back({"", {{device.near, device.name, pipeline_bytes, memory}}});
  return copies;
}

} // namespace

PipelineTrials::PipelineTrials(Machine& machine) : machine_(machine) {
  Warnings told_with_the_kernels;
  for (const auto& device : machine.devices())
    if (!node_short_of_memory(machine, pipeline_needs(device->node))) {
      kernels_ = device->tile_kernels(told_with_the_kernels);
      if (kernels_) {
        device_ = device.get();
        pipelines_ = usual_pipelines();
        return;
      }
    }
}

std::vector<Experiment> PipelineTrials::needs() const {
  return device_ != nullptr ? pipeline_needs(device_->node) : std::vector<Experiment>{};
}

Probe PipelineTrials::probe(Bench& bench, const Pipeline& pipeline) const {
  const MeasuredNode& node = device_->node;
  const Copy upload{node.near, node.name, 0, pipeline.memory};
  const Copy download{node.name, node.near, 0, pipeline.memory};
  const Place input = bench.memory(upload, Role::Source);
  const Place chunks = bench.memory(upload, Role::Target);
  const Place factors = bench.memory(download, Role::Source);
  const Place output = bench.memory(download, Role::Target);
  std::vector<Stream*> streams;
  while (streams.size() < pipeline.streams)
    streams.push_back(&bench.stream(node.name, streams.size()));
  return [=, this, &bench] {
    bench.binding().move_to(device_->node.near);
    const std::uint64_t bytes = chunk_bytes(pipeline);
    const double start = machine_.system().now();
    for (std::uint64_t offset = 0; offset < pipeline_bytes; offset += bytes) {
      Stream& stream = *streams[offset / bytes % streams.size()];
      stream.copy(chunks + offset, input + offset, bytes);
      for (int call = 0; call < pipeline.calls; ++call)
        kernels_->launch(stream, {pipeline.kernel, false, pipeline.order, factors, chunks + offset});
      stream.copy(output + offset, chunks + offset, bytes);
    }
    for (Stream* stream : streams)
      stream->wait();
    return std::vector{machine_.system().now() - start};
  };
}

std::vector<Probe> PipelineTrials::probes(Bench& bench) const {
  std::vector<Probe> all;
  all.reserve(pipelines_.size());
  for (const Pipeline& pipeline : pipelines_)
    all.push_back(probe(bench, pipeline));
  return all;
}

std::vector<ProgramTrial> PipelineTrials::results(std::span<const std::vector<Timing>> times) const {
  std::vector<ProgramTrial> trials;
  for (const Pipeline& pipeline : pipelines_) {
    const bool multiplies = pipeline.kernel == TileKernel::Gemm;
    const std::string job = multiplies ? "multiply" : "scale";
    trials.push_back({fmt::format("{} in chunks of {}, {} stream{}, {}", job, format_bytes(chunk_bytes(pipeline)),
                                  pipeline.streams, pipeline.streams == 1 ? "" : "s", to_string(pipeline.memory)),
                      multiplies ? fmt::format("{} tiles of {}", job, pipeline.order) : job,
                      pipeline_workload(pipeline, device_->node), times[trials.size()].front()});
  }
  return trials;
}

} // namespace nodetwin
