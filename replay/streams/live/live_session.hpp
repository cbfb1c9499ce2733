#pragma once

#include "replay/streams/live/live_calls.hpp"
#include "replay/streams/live/live_devices.hpp"

namespace nodetwin {

/// The stream runtime's client for a live program. It takes the requests of the program's processes, keeps each
/// thread's clock, and moves the engine as far as they need. What it throws is an Error that ends the program.
class LiveSession {
public:
  /// The scenario's settings must have been applied.
  LiveSession(const Scenario& scenario, LiveKernels& times, const std::string& command);

  Engine& engine() { return runtime_.engine(); }
  /// Starts with new processes: a lone one, or the ranks of an mpirun.
  void start_job(std::size_t processes, std::size_t machines);
  /// Gives a process that has joined its place.
  void place(LiveProcess& process);
  /// Takes its requests until they are all done, which returns true, or one must wait for an event.
  bool work(LiveProcess& process);
  /// Once it has ended, and work() has returned true.
  void close(LiveProcess& process);
  /// Those for which an event has come since they last worked. The caller empties it.
  std::vector<LiveProcess*>& ready() { return ready_; }
  void make_ready(LiveProcess& process);

  /// What the program's clocks show.
  double clock_s() { return lead_s_ + engine().now(); }
  MpiWorld& mpi() { return worlds_.back(); }
  /// What the processes that are held up wait for; nothing if they wait for no other process or thread.
  std::optional<std::string> unmatched();
  /// The same of NCCL alone, whose calls return before their other ends have come.
  std::optional<std::string> unmatched_in_nccl() const { return calls_.unmatched(); }
  /// Once the program has ended.
  Run finish();

private:
  bool take_event(LiveProcess& process);
  void take_request(LiveProcess& process);
  void handle(LiveProcess& process, const live::Request& request, std::string_view text);
  void add_to_call(LiveProcess& process, const live::Request& request, std::string_view text);
  void set_timer(LiveProcess& process, const live::Request& request);
  void report_step(StepId step);
  std::deque<StepId>& functions_beside(LiveProcess& process, StepId gate);
  void end_function(LiveProcess& process, StepId gate, double after_s);
  void add_event(LiveProcess& process, const live::Reply& event);
  LiveThread& thread_of(LiveProcess& process, std::uint32_t number);
  void start_call(LiveThread& thread);
  void make_call(LiveThread& thread, bool continues_a_graph);
  void thread_returns(LiveThread& thread, double time_s);
  void answer(LiveThread& thread, live::Reply& reply);
  void answer_mpi(LiveThread& thread, live::Reply& reply);
  void add_notes(Summary& summary);

  const Scenario& scenario_;
  StreamRuntime runtime_;
  LiveCalls calls_;
  LiveDevices devices_;
  std::deque<MpiWorld> worlds_;             ///< By job.
  std::vector<LiveThread*> threads_;        ///< By ThreadId.
  std::vector<LiveProcess*> stream_owners_; ///< By StreamId.
  std::vector<LiveProcess*> ready_;
  std::size_t most_processes_ = 0; ///< Of a job.
  double lead_s_ = 0;              ///< A lone program's time before its first call, which is not part of the run.
  Warnings warnings_;
};

} // namespace nodetwin
