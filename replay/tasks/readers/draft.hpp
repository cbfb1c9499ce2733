#pragma once

#include "replay/tasks/graph/builder.hpp"
#include <map>

namespace nodetwin {

/// A workload as a JSON file states it: names may be used before they are defined.
class Draft {
public:
  explicit Draft(const std::string& file) : builder(file, WorkloadBuilder::Dependencies::FromAccesses), file_(file) {}

  struct DraftTask {
    Task task{};
    std::uint32_t name = 0; ///< In task_names.
    std::uint32_t kernel = 0;
    double flops = 0;
    NumberType numbers = NumberType::Fp32;
  };

  /// The number that accesses use for the data of this name.
  DataId mention_data(std::string_view name);
  void define_data(std::string_view name, const Data& data);
  /// Takes the items added to `accesses`, `after` and `seconds` since the last call.
  void define_task(const DraftTask& task);

  /// Throws an InputError for an unknown name or a cycle.
  Workload finish() &&;

  WorkloadBuilder builder;
  NameIndex task_names;
  NameIndex streams;
  Lists<Access> accesses;
  Lists<std::uint32_t> after; ///< In task_names.
  Lists<GivenSeconds> seconds;
  std::map<std::uint32_t, StatedCollective> collectives; ///< By name, in task_names.

private:
  [[noreturn]] void fail(const DraftTask& task, const std::string& cause) const;
  TaskType type_of(std::size_t index);

  std::string file_;
  NameIndex data_names_;
  std::vector<bool> data_defined_;
  std::vector<std::size_t> counted_for_; ///< By data: the last task whose bytes include it.
  std::vector<DraftTask> tasks_;
};

} // namespace nodetwin
