#include "replay/streams/live/live_session.hpp"

#include "replay/streams/live/mpi/mpirun.hpp"
#include "replay/streams/runtime/device_costs.hpp"
#include "replay/streams/runtime/stream_result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace nodetwin {

using Awaits = LiveProcess::Awaits;

LiveSession::LiveSession(const Scenario& scenario, LiveKernels& times, const std::string& command)
    : scenario_(scenario),
      runtime_(
          scenario.platform, [this](ThreadId id, double time_s) { thread_returns(*threads_[id], time_s); },
          scenario.options.engine),
      calls_(scenario, runtime_, times, command), devices_(scenario.platform, runtime_.paths()) {
  runtime_.watch([this](StepId step) { report_step(step); });
  devices_.use_machines(1);
}

void LiveSession::start_job(std::size_t processes, std::size_t machines) {
  calls_.reset();
  calls_.use_machines(machines);
  devices_.use_machines(machines);
  worlds_.emplace_back(runtime_, calls_.name_index(), processes);
  most_processes_ = std::max(most_processes_, processes);
}

void LiveSession::place(LiveProcess& process) {
  const Paths& paths = runtime_.paths();
  const std::size_t gpus = devices_.gpus_each();
  const NodeId gpu = paths.gpu(process.place.machine * gpus + process.place.local_number % gpus);
  process.ram = paths.nearest_ram(gpu);
  mpi().place(process.rank.number, gpu);
  process.shared->host_speed = scenario_.options.program.host_speed;
}

bool LiveSession::work(LiveProcess& process) {
  while (take_event(process)) {
    if (process.next_request == process.request_count)
      return true;
    take_request(process);
  }
  return false;
}

/// Returns whether the process awaits nothing more.
bool LiveSession::take_event(LiveProcess& process) {
  if (process.awaits == Awaits::AnyEvent && process.state == LiveProcess::State::Ended)
    process.awaits = Awaits::Nothing;
  if (process.awaits == Awaits::Nothing)
    return true;
  const auto is_awaited = [&](const live::Reply& event) {
    return process.awaits == Awaits::AnyEvent ||
           (event.kind == live::Reply::Kind::Returned && event.id == process.calling_thread);
  };
  const auto event = std::ranges::find_if(process.events, is_awaited);
  if (event == process.events.end())
    return false;
  live::Reply& reply = process.shared->reply = *event;
  process.events.erase(event);
  process.awaits = Awaits::Nothing;
  if (reply.kind == live::Reply::Kind::Returned)
    answer(process.threads.at(reply.id), reply);
  return true;
}

void LiveSession::take_request(LiveProcess& process) {
  const live::Request* first = process.shared->requests.data() + process.next_request++;
  live::Request request = *first;
  std::string_view text;
  if (live::has_text(request.verb)) {
    const std::size_t room_bytes = (process.request_count - process.next_request) * sizeof request;
    text = {reinterpret_cast<const char*>(first + 1), std::min<std::size_t>(request.count, room_bytes)};
    process.next_request += live::slots_of_text(text.size());
  }
  request.process = static_cast<std::uint16_t>(process.rank.number);
  for (std::int16_t* device : {&request.device, &request.peer})
    if (*device >= 0 && *device < std::ssize(process.devices))
      *device = process.devices[*device];
  if (request.verb < live::Verb::BeginGraph || request.verb == live::Verb::Advance)
    handle(process, request, text);
  else
    add_to_call(process, request, text);
}

void LiveSession::handle(LiveProcess& process, const live::Request& request, std::string_view text) {
  using live::Verb;
  switch (request.verb) {
  case Verb::OpenDevices:
    return devices_.open(process, request.id != 0 ? std::optional(std::string(text)) : std::nullopt);
  case Verb::SetTimer:
  case Verb::CancelTimer:
    return set_timer(process, request);
  case Verb::NewMpiGroup:
    if (runs_under_mpirun())
      throw InputError("each rank was given a simulation of its own. Start mpirun from 'nodetwin run', and not the "
                       "other way round: nodetwin run PLATFORM [OPTIONS] -- mpirun -np N PROGRAM");
    return mpi().add_group(process.rank.number, request.id, text);
  case Verb::Allocated:
    return devices_.note_memory(process, request, engine().now());
  case Verb::Warn:
    if (std::ranges::find(warnings_, text) == warnings_.end())
      warnings_.emplace_back(text);
    return;
  case Verb::Refuse:
    throw InputError(std::string(text));
  case Verb::OpenGate:
    return end_function(process, calls_.gate(request),
                        request.host_s / scenario_.options.program.host_speed + request.sleep_s);
  case Verb::Advance:
    std::ranges::sort(process.threads_in_step);
    for (const std::uint32_t number : std::exchange(process.threads_in_step, {}))
      start_call(process.threads.at(number));
    process.awaits = Awaits::AnyEvent;
    return;
  default:
    calls_.note(request, std::string(text));
    stream_owners_.resize(runtime_.streams().size(), &process);
    if (request.verb == Verb::NewStream)
      devices_.note_stream(process, request.device);
  }
}

void LiveSession::add_to_call(LiveProcess& process, const live::Request& request, std::string_view text) {
  using live::Verb;
  LiveThread& thread = thread_of(process, request.thread);
  thread.requests.push_back(request);
  if (request.verb == Verb::Mpi)
    thread.mpi.emplace(process.rank.number,
                       request.device == live::in_ram ? process.ram : runtime_.devices().at(request.device).node, text);
  thread.is_in_graph = request.verb == Verb::BeginGraph || (thread.is_in_graph && request.verb != Verb::EndGraph);
  if (thread.is_in_graph)
    return;
  if ((request.flags & live::InStep) != 0)
    return process.threads_in_step.push_back(request.thread);
  process.awaits = Awaits::OwnCall;
  process.calling_thread = request.thread;
  start_call(thread);
}

void LiveSession::set_timer(LiveProcess& process, const live::Request& request) {
  if (request.verb == live::Verb::SetTimer)
    process.timers[request.id] = engine().at(engine().now() + request.sleep_s, [this, &process, id = request.id] {
      process.timers.erase(id);
      add_event(process, {.kind = live::Reply::Kind::TimerFired, .id = id});
    });
  else if (const auto timer = process.timers.extract(request.id))
    engine().cancel(timer.mapped());
}

/// What a process left queued still runs, but for its host functions.
void LiveSession::report_step(StepId step) {
  LiveProcess& process = *stream_owners_.at(runtime_.steps()[step].place);
  if (runtime_.steps()[step].kind != StepKind::Gate)
    return add_event(process, {.kind = live::Reply::Kind::CopyEnded, .id = calls_.number_of(step)});
  if (!process.shared)
    return runtime_.open_gate(step, 0);
  std::deque<StepId>& due = functions_beside(process, step);
  due.push_back(step);
  if (due.size() == 1)
    add_event(process, {.kind = live::Reply::Kind::GateReached, .id = calls_.number_of(step)});
}

std::deque<StepId>& LiveSession::functions_beside(LiveProcess& process, StepId gate) {
  return process.due_functions[runtime_.streams()[runtime_.steps()[gate].place].device];
}

void LiveSession::end_function(LiveProcess& process, StepId gate, double after_s) {
  engine().at(engine().now() + after_s, [this, &process, gate] {
    // Closing a process opens all its gates.
    if (!process.shared)
      return;
    std::deque<StepId>& due = functions_beside(process, gate);
    due.pop_front();
    runtime_.open_gate(gate, 0);
    if (!due.empty())
      add_event(process, {.kind = live::Reply::Kind::GateReached, .id = calls_.number_of(due.front())});
  });
}

void LiveSession::close(LiveProcess& process) {
  process.shared.reset();
  for (const auto& [device, gates] : std::exchange(process.due_functions, {}))
    for (const StepId gate : gates)
      runtime_.open_gate(gate, 0);
  for (const auto& [id, timer] : std::exchange(process.timers, {}))
    engine().cancel(timer);
  devices_.close(process);
}

void LiveSession::add_event(LiveProcess& process, const live::Reply& event) {
  if (!process.shared)
    return;
  process.events.push_back(event);
  if (process.awaits != Awaits::Nothing)
    make_ready(process);
}

void LiveSession::make_ready(LiveProcess& process) {
  if (!std::exchange(process.is_ready, true))
    ready_.push_back(&process);
}

LiveThread& LiveSession::thread_of(LiveProcess& process, std::uint32_t number) {
  const auto [known, is_new] = process.threads.try_emplace(number);
  if (is_new) {
    const std::string name = process.rank.count > 0
                                 ? fmt::format("rank {} thread {}", process.rank.number, process.threads.size() - 1)
                                 : fmt::format("thread {}", threads_.size());
    known->second = {&process, number, runtime_.add_thread(name)};
    threads_.push_back(&known->second);
  }
  return known->second;
}

void LiveSession::start_call(LiveThread& thread) {
  const live::Request& request = thread.requests.back();
  double gap_s = request.host_s / scenario_.options.program.host_speed + request.sleep_s;
  if (runtime_.steps().empty() && threads_.size() == 1 && most_processes_ == 1 && thread.process->timers.empty())
    lead_s_ += std::exchange(gap_s, 0);
  if (request.verb == live::Verb::Pause)
    return thread_returns(thread, engine().now() + gap_s);
  const bool continues_a_graph = scenario_.options.program.uses_graphs && !thread.mpi && thread.graph.holds(gap_s);
  if (gap_s == 0 || continues_a_graph)
    make_call(thread, continues_a_graph);
  else
    engine().at(engine().now() + gap_s, [this, &thread] { make_call(thread, false); });
}

void LiveSession::make_call(LiveThread& thread, bool continues_a_graph) {
  // A long poll asks less and less often, and so notices the end this much of its wait late.
  constexpr double polling_precision = 1e-3;
  if (!thread.process->shared)
    return;
  Call call = thread.mpi ? Call{} : calls_.call_for(thread.requests);
  call.follows = thread.process->last_returned;
  if (thread.polling_since_s)
    call.cost_s = std::max(call.cost_s, polling_precision * (engine().now() - *thread.polling_since_s));
  if (scenario_.options.program.uses_graphs) {
    const auto holds_thread = [&](const Work& work) {
      return work.kind == StepKind::Copy && runtime_.holds_thread(work, call);
    };
    double gap_s = continues_a_graph ? 0 : HUGE_VAL;
    thread.graph.apply(runtime_.devices()[call.device].costs, call.works.size(),
                       call.works.empty() || std::ranges::any_of(call.works, holds_thread), gap_s, call);
  }
  if (thread.mpi)
    mpi().perform(thread.id, *thread.mpi, call);
  else
    runtime_.perform(thread.id, call);
}

void LiveSession::thread_returns(LiveThread& thread, double time_s) {
  engine().at(time_s, [this, &thread] { add_event(*thread.process, {.id = thread.number}); });
}

/// A thread that polls until a message is there has waited for it, and the critical path goes through it.
void LiveSession::answer_mpi(LiveThread& thread, live::Reply& reply) {
  constexpr double patience_days = 30;
  constexpr double day_s = 24 * 3600;
  const StepId message = mpi().answer(*thread.mpi, reply);
  if (!thread.polling_since_s)
    return;
  if (message != no_step && runtime_.steps()[message].end_s >= *thread.polling_since_s)
    runtime_.note_wait(runtime_.last_call(thread.id), message);
  if (engine().now() - *thread.polling_since_s > patience_days * day_s)
    throw InputError(fmt::format("the program is deadlocked: rank {} has called {} for {} simulated days in vain",
                                 thread.mpi->rank, thread.mpi->name(), patience_days));
}

void LiveSession::answer(LiveThread& thread, live::Reply& reply) {
  const live::Request& request = thread.requests.back();
  calls_.answer(request, reply);
  if (thread.mpi)
    answer_mpi(thread, reply);
  if (!reply.is_ready)
    thread.polling_since_s = thread.polling_since_s.value_or(engine().now());
  else if (request.verb != live::Verb::Pause)
    thread.polling_since_s.reset();
  if (request.verb != live::Verb::Pause)
    thread.process->last_returned = runtime_.last_call(thread.id);
  thread.requests.clear();
  thread.mpi.reset();
}

std::optional<std::string> LiveSession::unmatched() {
  const std::optional<std::string> in_nccl = calls_.unmatched();
  const std::optional<std::string> in_mpi = mpi().unmatched();
  if (in_nccl && in_mpi)
    return *in_nccl + "; " + *in_mpi;
  return in_nccl ? in_nccl : in_mpi;
}

void LiveSession::add_notes(Summary& summary) {
  summary.notes.emplace_back("Kernels did not execute, so results that the program computes or checks are wrong. "
                             "Allocations and the driver's start take no time.");
  if (!scenario_.platform.gpus().empty() && !has_measured_calls(*scenario_.platform.gpus().front()))
    summary.notes.emplace_back(
        "The costs of CUDA's calls are estimates, because this platform was calibrated without them.");
  summary.warnings.insert(summary.warnings.end(), warnings_.begin(), warnings_.end());
}

Run LiveSession::finish() {
  engine().run();
  engine().finish();
  Run run = result_of(runtime_, scenario_, calls_.names(), 0);
  add_notes(run.summary);
  devices_.complete(run);
  calls_.complete(run);
  for (const MpiWorld& world : worlds_)
    world.complete(run);
  return run;
}

} // namespace nodetwin
