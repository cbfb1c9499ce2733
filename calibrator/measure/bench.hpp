#pragma once

#include "calibrator/machine/machine.hpp"
#include "calibrator/measure/sampler.hpp"

#include <tuple>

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

/// The largest copy, a power of two, for which a Bench stays within 1 GiB of RAM and of each device, and well within
/// a small one.
std::uint64_t largest_copy(Machine& machine);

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

  enum class Role : std::uint8_t { Source, Target };
  /// The start of the memory at one end of such copies. It is at least as large as the largest of them.
  Place memory(const Copy& copy, Role role);
  /// The n-th stream of a device, or of the host for a RAM node.
  Stream& stream(const std::string& node, std::size_t number);
  /// The node whose stream carries a copy. Between two devices, the source pushes.
  const std::string& driver(const Copy& copy) const;
  /// The RAM node from which a copy is issued.
  const std::string& home(const Copy& copy) const;
  Binding& binding() { return binding_; }

private:
  /// A node, then for RAM the kind of memory and the family of devices that pinned it.
  using ArenaKey = std::tuple<std::string, MemoryKind, std::string>;

  /// One half is read and the other written, so that neither disturbs the other in a cache.
  struct Arena {
    Device* device = nullptr;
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

  ArenaKey key(const Copy& copy, Role role) const;
  void verify(const Copy& copy);

  Machine& machine_;
  Binding binding_;
  std::map<ArenaKey, Arena> arenas_;
  std::map<std::string, std::vector<std::unique_ptr<Stream>>> streams_; ///< Closed before the arenas are freed.
};

} // namespace nodetwin
