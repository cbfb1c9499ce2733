#pragma once

#include "replay/run/carried_kernels.hpp"
#include "replay/streams/live/blas_kernels.hpp"
#include "replay/streams/live/kernel_effects.hpp"
#include "replay/streams/live/live_collectives.hpp"
#include "replay/streams/live/live_kernels.hpp"
#include "replay/streams/live/polls.hpp"
#include "replay/streams/live/protocol.hpp"
#include "replay/streams/runtime/stream_runtime.hpp"
#include <deque>
#include <map>
#include <set>

namespace nodetwin {

/// Turns a live program's requests into calls on the stream runtime, and keeps its streams, events and kernels.
class LiveCalls {
public:
  LiveCalls(const Scenario& scenario, StreamRuntime& runtime, LiveKernels& times, std::string command);

  /// A new process starts its numbers again.
  void reset();
  /// Adds the GPUs of the cluster's machines up to that many.
  void use_machines(std::size_t machines);
  /// Takes a request that is no call, and so takes no time.
  void note(const live::Request& request, const std::string& text);

  /// The call that ends with the last of `requests`; any before it are a graph's work. It is valid until the next one,
  /// and must be performed at once.
  Call call_for(std::span<const live::Request> requests);
  /// Fills in the answer to a query whose call has returned.
  void answer(const live::Request& request, live::Reply& reply);
  StepId gate(const live::Request& request) { return objects_of(request).gates.at(request.id); }
  /// The program's number for a gate or a watched copy.
  std::uint32_t number_of(StepId step) { return numbers_.extract(step).mapped(); }

  /// Which call of NCCL's some rank waits in or has left unfinished, as a sentence without its full stop.
  std::optional<std::string> unmatched() const { return collectives_.unmatched(); }

  NameIndex& name_index() { return names_; }
  const Names& names() const { return names_.names(); }
  /// Gives the run what its own trace needs, and says what the kernels' times rest on.
  void complete(Run& run);

private:
  struct NamedKernel {
    std::uint32_t label = 0;
    std::uint32_t timing = 0;
    double library_launches = 0; ///< As that function gives it.
  };

  struct StagedUpload {
    StepId step = no_step;
    std::uint64_t bytes = 0;
  };

  /// What one process has made, each by that process's own number for it.
  struct Objects {
    std::vector<StreamId> streams{};
    std::vector<NamedKernel> kernels{};
    std::vector<StepId> events{};
    std::map<std::uint32_t, StepId> gates{};
    std::deque<StagedUpload> staged_uploads{}; ///< The latest, as far as the driver's buffer holds them.
  };

  Objects& objects_of(const live::Request& request);
  void add_notice(const live::Request& request);
  void add_stream(const live::Request& request);
  void name_kernel(const live::Request& request, const std::string& symbol);
  void keep_kernel(const live::Request& request, const Kernel& kernel);
  StreamId stream_of(const live::Request& request) const {
    return objects_.at(request.process).streams.at(request.stream);
  }
  std::uint32_t device_of(const live::Request& request) const { return runtime_.streams()[stream_of(request)].device; }
  StepId next_step() const { return static_cast<StepId>(runtime_.steps().size() + 1 + works_.size()); }
  StepId& event(const live::Request& request, std::uint64_t id);
  void add_work(const live::Request& request);
  void add_kernel(const live::Request& request);
  void add_copy(const live::Request& request);
  /// The size that the copy would have if none of its rows were narrower than that.
  std::uint64_t padded_bytes(const live::Request& copy, std::uint64_t least_row_bytes);
  double pageable_gaps_s(const live::Request& copy);
  double narrow_rows_s(const live::Request& request, const Work& copy);
  double inner_copy_s(std::uint32_t device, std::uint64_t bytes);
  void add_library_costs(const live::Request& launch, const CallCosts& costs, Call& call);
  void load_module(Call& call);
  void add_waits(const live::Request& request);
  void tag_call(const live::Request& request, Call& call);
  std::uint32_t add_tag(const chrome::Arguments& arguments);
  chrome::Header trace_header() const;
  void add_range(Summary& summary) const;
  void add_warnings(Warnings& warnings) const;
  void stage_upload(const live::Request& request, Call& call);
  void warn_of_copies(Warnings& warnings) const;

  const Scenario& scenario_;
  StreamRuntime& runtime_;
  LiveKernels& times_;
  KernelTimer timer_;
  CarriedKernelTally tally_;
  BlasKernels blas_;
  KernelEffects effects_;
  std::size_t extrapolated_ = 0; ///< Launches outside the sizes that their models know.
  std::string command_;
  std::vector<const Host*> hosts_; ///< By device.
  NameIndex names_;
  Polls polls_{runtime_};
  LiveCollectives collectives_{scenario_, runtime_, names_};
  std::vector<chrome::Arguments> tags_{1};
  std::map<std::pair<CopyEnd, CopyEnd>, std::uint32_t> copy_labels_;
  std::array<std::uint32_t, static_cast<std::size_t>(live::Verb::Advance)> call_labels_{}; ///< By verb.
  std::deque<Objects> objects_;                                                            ///< By process.
  std::map<StepId, std::uint32_t> numbers_;
  std::vector<Work> works_;
  std::vector<KernelGrid> shapes_;        ///< By work.
  std::deque<StepId> awaited_;            ///< What the works' `after` point to.
  std::array<std::uint32_t, 3> fenced_{}; ///< Likewise their `fenced_devices`.
  double further_launches_ = 0;           ///< That the last work stands for.
  std::vector<StepId> waits_;
  std::vector<bool> speed_up_is_used_;
  std::set<std::pair<std::uint32_t, std::uint32_t>>
      loaded_; ///< Devices and kernels. CUDA loads each kernel at its first launch.
  std::set<std::uint32_t> loaded_devices_;
  bool guessed_inner_copies_ = false;
  bool guessed_narrow_rows_ = false;
};

} // namespace nodetwin
