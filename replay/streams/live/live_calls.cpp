#include "replay/streams/live/live_calls.hpp"

#include "replay/streams/runtime/device_costs.hpp"
#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/kernels/blas_estimate.hpp"
#include "simplatform/sheets/recognition.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <deque>
#include <fmt/format.h>

namespace nodetwin {

namespace {

using live::Request;
using live::Verb;

struct VerbFacts {
  Verb verb;
  std::string_view name;
  double CallCosts::*cost;
};

constexpr auto verb_facts = std::to_array<VerbFacts>({
    {Verb::EndGraph, "cudaGraphLaunch", &CallCosts::graph_call_s},
    {Verb::Launch, "cudaLaunchKernel", &CallCosts::launch_call_s},
    {Verb::Copy, "cudaMemcpyAsync", &CallCosts::copy_call_s},
    {Verb::Memset, "cudaMemsetAsync", &CallCosts::memset_call_s},
    {Verb::Gate, "cudaLaunchHostFunc", &CallCosts::launch_call_s},
    {Verb::Record, "cudaEventRecord", &CallCosts::record_call_s},
    {Verb::StreamWait, "cudaStreamWaitEvent", &CallCosts::wait_call_s},
    {Verb::StreamSync, "cudaStreamSynchronize", &CallCosts::query_call_s},
    {Verb::EventSync, "cudaEventSynchronize", &CallCosts::query_call_s},
    {Verb::DeviceSync, "cudaDeviceSynchronize", &CallCosts::query_call_s},
    {Verb::StreamQuery, "cudaStreamQuery", &CallCosts::query_call_s},
    {Verb::EventQuery, "cudaEventQuery", &CallCosts::query_call_s},
    {Verb::Elapsed, "cudaEventElapsedTime", &CallCosts::query_call_s},
    {Verb::NcclLaunch, "cuLaunchKernelEx", &CallCosts::launch_call_s},
    {Verb::NcclJoin, "ncclCommInitRank", &CallCosts::query_call_s},
    {Verb::NcclWait, "ncclGroupEnd", &CallCosts::query_call_s},
});

const VerbFacts& facts_of(Verb verb) {
  return verb_facts.at(static_cast<std::size_t>(verb) - static_cast<std::size_t>(Verb::EndGraph));
}
bool names_a_stream(Verb verb) {
  return verb != Verb::EventSync && verb != Verb::DeviceSync && verb != Verb::EventQuery && verb != Verb::Elapsed &&
         verb != Verb::NcclJoin && verb != Verb::NcclWait;
}

} // namespace

LiveCalls::LiveCalls(const Scenario& scenario, StreamRuntime& runtime, LiveKernels& times, std::string command)
    : scenario_(scenario), runtime_(runtime), times_(times), timer_(scenario.kernels, scenario.options.timing),
      command_(std::move(command)), speed_up_is_used_(scenario.options.timing.speed_ups.size(), false) {
  names_.intern("");
  for (const VerbFacts& facts : verb_facts)
    call_labels_.at(static_cast<std::size_t>(facts.verb)) = names_.intern(facts.name);
  use_machines(1);
}

void LiveCalls::use_machines(std::size_t machines) {
  const std::vector<const Host*> gpus = scenario_.platform.gpus();
  for (std::size_t gpu = hosts_.size(); gpu < machines * gpus.size(); ++gpu) {
    hosts_.push_back(gpus[gpu % gpus.size()]);
    runtime_.add_device(runtime_.paths().gpu(gpu), call_costs_of(*hosts_.back()));
  }
}

void LiveCalls::reset() {
  objects_.clear();
}

LiveCalls::Objects& LiveCalls::objects_of(const Request& request) {
  if (request.process >= objects_.size())
    objects_.resize(request.process + 1U);
  return objects_[request.process];
}

void LiveCalls::note(const Request& request, const std::string& text) {
  if (request.verb == Verb::NewStream)
    add_stream(request);
  else if (request.verb == Verb::NameKernel)
    name_kernel(request, text);
  else if (request.verb == Verb::NameBlasKernel)
    keep_kernel(request, blas_.describe(text));
  else if (request.verb == Verb::Notice)
    add_notice(request);
  else if (request.verb == Verb::NcclApply || request.verb == Verb::NcclBatch)
    collectives_.note(request, text);
}

void LiveCalls::add_notice(const Request& request) {
  const auto notice = static_cast<live::Notice>(request.flags);
  const bool names_a_kernel = notice >= live::Notice::MayLeaveResult;
  effects_.add(notice, names()[names_a_kernel ? objects_of(request).kernels.at(request.id).label : 0]);
}

void LiveCalls::add_stream(const Request& request) {
  const auto kind = static_cast<StreamKind>(request.flags);
  const auto device = static_cast<std::uint32_t>(request.device);
  const std::string name =
      kind == StreamKind::Legacy ? "default stream" : fmt::format("stream {}", runtime_.streams().size());
  grown_to(objects_of(request).streams, request.stream) = runtime_.add_stream(device, kind, name);
  if (request.count > 0)
    runtime_.set_channel_count(device, request.count);
}

void LiveCalls::name_kernel(const Request& request, const std::string& symbol) {
  const std::string signature = symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;
  Kernel kernel = kernel_like(signature);
  kernel.name = without_signature(signature);
  keep_kernel(request, kernel);
}

void LiveCalls::keep_kernel(const Request& request, const Kernel& kernel) {
  grown_to(objects_of(request).kernels, request.id) = {names_.intern(kernel.name), times_.add(kernel),
                                                       kernel.blas != nullptr ? library_launches(*kernel.blas) : 0};
  for (std::size_t index = 0; index < speed_up_is_used_.size(); ++index)
    if (scenario_.options.timing.speed_ups[index].applies_to(kernel))
      speed_up_is_used_[index] = true;
}

StepId& LiveCalls::event(const Request& request, std::uint64_t id) {
  std::vector<StepId>& events = objects_of(request).events;
  if (id >= events.size())
    events.resize(id + 1, no_step);
  return events[id];
}

void LiveCalls::add_kernel(const Request& request) {
  const NamedKernel& kernel = objects_of(request).kernels.at(request.id);
  const std::uint32_t device = device_of(request);
  const Host& host = *hosts_[device];
  const KernelGrid grid{request.count, request.threads, request.shared_bytes};
  const Kernel launch = times_.next_launch(kernel.timing, grid, host);
  std::optional<KernelTime> time = timer_.time(launch, host);
  if (!time) {
    times_.untimed().add(names()[kernel.label], command_);
    time = {.seconds = UntimedKernels::placeholder_s};
  }
  shapes_.resize(works_.size());
  shapes_.push_back(grid);
  tally_.add(launch, *time, host);
  blas_.add(launch, *time, host.gpu);
  blas_.note_loading(launch, request.process, next_step());
  further_launches_ = time->launches - 1;
  extrapolated_ += time->model.extrapolated ? 1 : 0;
  works_.push_back({.stream = stream_of(request),
                    .names = {kernel.label},
                    .seconds = time->seconds,
                    .room = launch.blas != nullptr ? time->room : room_of(grid, multiprocessors_of(host)),
                    .shares_a_channel = true,
                    .loads_code = times_.is_recorded(kernel.timing) && loaded_.emplace(device, request.id).second});
}

void LiveCalls::add_work(const Request& request) {
  switch (request.verb) {
  case Verb::Launch:
    return add_kernel(request);
  case Verb::Copy:
    return add_copy(request);
  case Verb::EndGraph:
    if (request.count == 1 && !works_.empty())
      event(request, request.id) = next_step() - 1;
    return;
  case Verb::Memset:
    if (request.peer == live::in_ram) {
      Request over_the_bus = request;
      over_the_bus.device = static_cast<std::int16_t>(device_of(request));
      return add_copy(over_the_bus);
    }
    if ((request.flags & live::Watched) != 0)
      numbers_[next_step()] = request.id;
    // It writes the memory without reading it.
    works_.push_back({.kind = StepKind::Memset,
                      .stream = stream_of(request),
                      .names = {names_.intern("Memset (Device)")},
                      .seconds = inner_copy_s(device_of(request), request.count / 2),
                      .room = 0,
                      .bytes = request.count,
                      .is_watched = (request.flags & live::Watched) != 0});
    return;
  case Verb::NcclLaunch:
    return works_.push_back(collectives_.work_for(request, stream_of(request), next_step(), [&](std::uint64_t bytes) {
      return inner_copy_s(device_of(request), bytes);
    }));
  case Verb::Gate:
    numbers_[objects_of(request).gates[request.id] = next_step()] = request.id;
    works_.push_back({.kind = StepKind::Gate, .stream = stream_of(request)});
    return;
  case Verb::Record:
    event(request, request.id) = next_step();
    works_.push_back({.kind = StepKind::Marker, .stream = stream_of(request)});
    if ((request.flags & live::Fenced) != 0) {
      fenced_.fill(device_of(request));
      works_.back().fenced_devices = fenced_;
    }
    return;
  case Verb::StreamWait:
    works_.push_back({.kind = StepKind::Marker,
                      .stream = stream_of(request),
                      .after = {&awaited_.emplace_back(event(request, request.id)), 1}});
    return;
  default:
    return;
  }
}

void LiveCalls::add_waits(const Request& request) {
  if (request.verb == Verb::StreamSync || request.verb == Verb::StreamQuery)
    runtime_.add_tails(stream_of(request), waits_);
  else if (request.verb == Verb::DeviceSync)
    runtime_.add_device_tails(static_cast<std::uint32_t>(request.device), waits_);
  else if (request.verb == Verb::EventSync || request.verb == Verb::EventQuery || request.verb == Verb::Elapsed)
    waits_.push_back(event(request, request.id));
  if (request.verb == Verb::Elapsed)
    waits_.push_back(event(request, request.count));
}

/// The first launch on a device waits for all that is queued there, then loads the program's code.
void LiveCalls::load_module(Call& call) {
  constexpr double load_s = 280e-6; // As on H100 hosts.
  runtime_.add_device_tails(call.device, waits_);
  call.waits = waits_;
  call.cost_s = load_s;
  call.wake_s = works_.back().gap_s = load_s;
}

/// A call of cuBLAS may launch several kernels. The first runs while the host launches the others.
void LiveCalls::add_library_costs(const Request& launch, const CallCosts& costs, Call& call) {
  Work& work = works_.back();
  constexpr double part_of_a_plain_launch = 0.75; // Many of them are memsets.
  work.lead_s = further_launches_ * part_of_a_plain_launch * costs.launch_call_s;
  const double gaps_s = further_launches_ * std::max(0.0, costs.kernel_gap_s - costs.graph_gap_s);
  work.seconds = std::max(work.seconds.value_or(0) + gaps_s, work.lead_s);
  call.cost_s += objects_of(launch).kernels.at(launch.id).library_launches * costs.launch_call_s + work.lead_s;
}

Call LiveCalls::call_for(std::span<const Request> requests) {
  works_.clear();
  shapes_.clear();
  awaited_.clear();
  waits_.clear();
  for (const Request& request : requests)
    add_work(request);
  const Request& last = requests.back();
  if (last.verb == Verb::StreamSync || last.verb == Verb::DeviceSync || last.verb == Verb::EventSync)
    add_waits(last);
  const std::uint32_t device = names_a_stream(last.verb) ? device_of(last) : static_cast<std::uint32_t>(last.device);
  const CallCosts& costs = runtime_.devices().at(device).costs;
  Call call{.names = {call_labels_.at(static_cast<std::size_t>(last.verb))},
            .cost_s = costs.*facts_of(last.verb).cost,
            .works = works_,
            .is_graph = last.verb == Verb::EndGraph,
            .is_synchronous = (last.flags & live::Synchronous) != 0,
            .waits = waits_,
            .device = device};
  if (last.verb == Verb::Copy && last.device != live::in_ram && last.peer != live::in_ram)
    call.cost_s = costs.launch_call_s;
  if (last.verb == Verb::Copy)
    stage_upload(last, call);
  if (last.verb == Verb::Launch)
    add_library_costs(last, costs, call);
  if (last.verb == Verb::Launch && works_.back().loads_code && loaded_devices_.insert(device).second)
    load_module(call);
  collectives_.shape_call(last, call);
  polls_.shape_call(last, call);
  // A graph has its own order, and its code is loaded when it is made.
  for (Work& work : std::span(works_).first(call.is_graph ? works_.size() : 0))
    work.shares_a_channel = work.loads_code = false;
  if (call.is_graph) {
    call.cost_s += costs.graph_node_call_s * static_cast<double>(works_.size());
    blas_.note_graph(last.process, static_cast<StepId>(runtime_.steps().size()));
  }
  if (call.is_synchronous)
    call.names.label = names_.intern("cudaMemcpy");
  if (scenario_.options.record)
    tag_call(last, call);
  return call;
}

std::uint32_t LiveCalls::add_tag(const chrome::Arguments& arguments) {
  tags_.push_back(arguments);
  return static_cast<std::uint32_t>(tags_.size() - 1);
}

/// In the words of a recorded trace, so that the run's own trace can be replayed.
void LiveCalls::tag_call(const Request& request, Call& call) {
  const std::size_t correlation = runtime_.steps().size();
  chrome::Call tag{.correlation = correlation, .device = call.device};
  if (names_a_stream(request.verb))
    tag.stream = stream_of(request);
  if (request.verb == Verb::Record || request.verb == Verb::StreamWait || request.verb == Verb::EventSync)
    tag.event = request.id;
  call.names.tags = add_tag(tag);

  const auto device_number = [&](NodeId node) -> std::optional<std::uint64_t> {
    const auto device = std::ranges::find(runtime_.devices(), node, &StreamRuntime::Device::node);
    return device == runtime_.devices().end() ? std::nullopt : std::optional(device - runtime_.devices().begin());
  };
  shapes_.resize(works_.size());
  for (std::size_t index = 0; index < works_.size(); ++index) {
    Work& work = works_[index];
    const KernelGrid& grid = shapes_[index];
    const chrome::Launched launched{correlation, runtime_.streams()[work.stream].device, work.stream};
    if (work.kind == StepKind::Kernel || work.kind == StepKind::Collective)
      work.names.tags = add_tag(chrome::Kernel{launched, {grid.blocks, 1, 1}, {grid.threads, 1, 1}, grid.shared_bytes});
    else if (work.kind == StepKind::Copy)
      work.names.tags = add_tag(chrome::Copy{launched, work.bytes, device_number(work.src), device_number(work.dst)});
    else
      work.names.tags = add_tag(chrome::Memset{launched, work.bytes});
  }
}

void LiveCalls::answer(const Request& request, live::Reply& reply) {
  reply.is_false = !times_.untimed().empty();
  if (request.verb == Verb::NcclWait)
    collectives_.answer(request, reply);
  if (request.verb != Verb::StreamQuery && request.verb != Verb::EventQuery && request.verb != Verb::Elapsed)
    return;
  waits_.clear();
  add_waits(request);
  const std::deque<Step>& steps = runtime_.steps();
  reply.is_ready = std::ranges::all_of(waits_, [&](StepId step) { return step == no_step || steps[step].has_ended; });
  polls_.note_answer(request, reply.is_ready, waits_);
  if (!reply.is_ready)
    collectives_.note_poll();
  if (request.verb == Verb::Elapsed && reply.is_ready && std::ranges::count(waits_, no_step) == 0) {
    reply.elapsed_s = steps[waits_.back()].end_s - steps[waits_.front()].end_s;
    blas_.note_timer(request.process, waits_.front(), waits_.back(), reply.elapsed_s);
  }
}

chrome::Header LiveCalls::trace_header() const {
  chrome::Header header{.is_simulated = true};
  for (StreamId id = 0; id < runtime_.streams().size(); ++id)
    if (const StreamKind kind = runtime_.streams()[id].kind; kind != StreamKind::NonBlocking)
      (kind == StreamKind::Legacy ? header.legacy_streams : header.blocking_streams).insert(id);
  for (std::uint32_t gpu = 0; gpu < hosts_.size(); ++gpu) {
    header.devices[gpu] = signs_of(*hosts_[gpu]);
    header.devices[gpu].multiprocessors = multiprocessors_of(*hosts_[gpu]);
  }
  return header;
}

/// A program cannot be run again at each end of its kernels' ranges, so their part of its critical path is scaled.
void LiveCalls::add_range(Summary& summary) const {
  const std::optional<std::pair<double, double>> factors = tally_.range_factors();
  if (!factors)
    return;
  const auto [low, high] = *factors;
  const double on_path_s = std::ranges::find(summary.program->critical_path, "kernels", &TimeShare::name)->seconds;
  const double others_s = summary.makespan_s - on_path_s;
  summary.makespan_range = {others_s + low * on_path_s,
                            std::max(others_s + high * on_path_s, high * summary.program->busiest_device_s)};
}

void LiveCalls::complete(Run& run) {
  tally_.summarise(run.summary);
  blas_.summarise(run.summary);
  add_range(run.summary);
  collectives_.complete(run);
  effects_.summarise(run.summary);
  add_warnings(run.summary.warnings);
  run.timeline.tags = std::move(tags_);
  run.timeline.program_header = trace_header();
}

void LiveCalls::add_warnings(Warnings& warnings) const {
  times_.add_warnings(warnings);
  if (extrapolated_ > 0)
    warnings.push_back(fmt::format("{} launches have a grid outside those that their models know", extrapolated_));
  for (std::size_t index = 0; index < speed_up_is_used_.size(); ++index)
    if (!speed_up_is_used_[index])
      warnings.push_back(fmt::format("--set {}.speed matches no kernel that the program launched",
                                     printable(scenario_.options.timing.speed_ups[index].kernel)));
  warn_of_copies(warnings);
}

} // namespace nodetwin
