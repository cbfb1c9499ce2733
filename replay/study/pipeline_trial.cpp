#include "replay/study/pipeline_trial.hpp"

#include "replay/streams/runtime/device_costs.hpp"
#include "replay/streams/runtime/stream_runtime.hpp"
#include "simplatform/base/text.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace nodetwin {

namespace {

class PipelineProgram {
public:
  PipelineProgram(const Platform& platform, const KernelModels& kernels, const Workload& workload)
      : kernels_(kernels), workload_(workload), predictor_(kernels),
        runtime_(platform, [this](ThreadId /*thread*/, double time_s) {
          runtime_.engine().at(time_s, [this] { call_next(); });
        }) {
    const auto names_a_device = [&](const Task& task) { return is_device(host_kind(workload.places[task.on])); };
    const auto first = std::ranges::find_if(workload.tasks, names_a_device);
    gpu_ = first == workload.tasks.end() ? nullptr : platform.find_host(workload.places[first->on]);
    if (gpu_ == nullptr)
      throw InputError({workload.source}, "this pipeline runs on no GPU of the platform");
    costs_ = call_costs_of(*gpu_);
    runtime_.add_device(runtime_.paths().node(gpu_->name), costs_);
    runtime_.add_thread("");
  }

  double seconds() {
    call_next();
    runtime_.engine().run();
    return runtime_.engine().now();
  }

private:
  void call_next() {
    const TaskId task = next_++;
    if (task == workload_.tasks.size()) {
      std::vector<StepId> tails;
      runtime_.add_device_tails(0, tails);
      runtime_.perform(0, {.waits = tails});
    } else if (task < workload_.tasks.size() && workload_.tasks[task].stream == 0) {
      call_next();
    } else if (task < workload_.tasks.size()) {
      const bool is_copy = workload_.tasks[task].kind == TaskKind::Copy;
      const Work work = is_copy ? copy_of(task) : kernel_of(task);
      runtime_.perform(0, {.cost_s = is_copy ? costs_.copy_call_s : costs_.launch_call_s, .works = {&work, 1}});
    }
  }

  StreamId stream_of(TaskId task) {
    while (runtime_.streams().size() < workload_.tasks[task].stream)
      runtime_.add_stream(0, StreamKind::NonBlocking, "");
    return workload_.tasks[task].stream - 1;
  }

  Work copy_of(TaskId task) {
    const Data& data = workload_.data[workload_.accesses[task].front().data];
    const NodeId gpu = runtime_.devices().front().node;
    const NodeId target = runtime_.paths().node(workload_.places[workload_.tasks[task].on]);
    const NodeId source = target == gpu ? runtime_.paths().node(workload_.places[data.home]) : gpu;
    return {.kind = StepKind::Copy,
            .stream = stream_of(task),
            .bytes = data.bytes,
            .src = source,
            .dst = target,
            .memory = data.memory};
  }

  /// A model's time is that of a kernel in a queue, so it holds the gap already.
  Work kernel_of(TaskId task) {
    const std::optional<Prediction> modelled =
        predictor_.predict(workload_.kernel_of(task), gpu_->name, workload_.types[workload_.tasks[task].type].bytes);
    if (!modelled)
      throw NotCalibratedError(
          fmt::format("the pipelines need a model of kernel {}. On the real machine, run: nodetwin-calibrate kernels",
                      quote(workload_.kernel_of(task))));
    return {.stream = stream_of(task),
            .seconds = std::max(0.0, modelled->seconds - costs_.kernel_gap_s),
            .room = room_of(*modelled)};
  }

  /// The shortest kernel is all start and end, during which other streams can use the device.
  double room_of(const Prediction& modelled) const {
    double shortest_s = modelled.seconds;
    for (const KernelModel& model : kernels_.models)
      if (is_device(host_kind(model.device + "0")))
        for (const KernelSample& sample : model.history)
          shortest_s = std::min(shortest_s, sample.mean_s);
    return std::max(0.01, 1 - std::max(0.0, shortest_s - costs_.kernel_gap_s) / modelled.seconds);
  }

  const KernelModels& kernels_;
  const Workload& workload_;
  Predictor predictor_;
  StreamRuntime runtime_;
  const Host* gpu_ = nullptr;
  CallCosts costs_;
  TaskId next_ = 0;
};

} // namespace

double pipeline_seconds(const Platform& platform, const KernelModels& kernels, const Workload& workload) {
  return PipelineProgram(platform, kernels, workload).seconds();
}

} // namespace nodetwin
