#pragma once

#include "calibrator/measure/arenas.hpp"
#include "calibrator/measure/sampler.hpp"
#include <map>

namespace nodetwin {

/// Keeps the thread and its allocations on one RAM node at a time, and puts them back at the end.
class Binding {
public:
  explicit Binding(Machine& machine) : machine_(machine) {}
  ~Binding() { machine_.system().bind(std::nullopt); }
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;

  void move_to(const std::string& ram);
  bool was_refused() const { return refused_; }

private:
  Machine& machine_;
  std::string ram_;
  bool refused_ = false;
};

/// The one experiment runner: it owns the buffers and streams, and times any list of copies on any back end.
class Bench {
public:
  /// Allocates what these experiments need.
  Bench(Machine& machine, const std::vector<Experiment>& experiments);

  /// Throws a MachineError, with the path, if a copy does not deliver its first and last bytes.
  void verify(const std::vector<Experiment>& experiments);

  /// Its times are for record_times(). It lives no longer than the bench.
  Probe probe(const Experiment& experiment);
  static void record_times(Experiment& experiment, const std::vector<Timing>& times);

  /// The start of the memory at one end of such copies, for stream 0. It is at least as large as the largest of them.
  Place memory(const Copy& copy, Role role);
  /// The n-th stream of a device, or of the host for a RAM node.
  Stream& stream(const std::string& node, std::size_t number);
  /// The RAM node from which a copy is issued.
  const std::string& home(const Copy& copy) const;
  Binding& binding() { return binding_; }
  /// Where memory is not on the RAM node that it was meant for.
  Warnings placement_problems() const;

private:
  struct Arena {
    std::uint64_t half = 0;
    Buffer buffer{};
    std::array<std::uint64_t, 2> cursors{};

    Place take(Role role, std::uint64_t bytes);
  };

  struct Step {
    Stream* stream;
    Arena* source;
    Arena* target;
    std::uint64_t bytes;
  };

  Buffer allocate(const ArenaKey& key, const ArenaNeed& need);
  void verify(const Copy& copy);

  Machine& machine_;
  Binding binding_;
  std::map<ArenaKey, Arena> arenas_;
  std::map<std::string, std::vector<std::unique_ptr<Stream>>> streams_; ///< Closed before the arenas are freed.
};

} // namespace nodetwin
