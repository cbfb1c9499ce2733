#include "replay/tasks/readers/draft.hpp"

#include "simplatform/base/limits.hpp"
#include "simplatform/base/text.hpp"

#include <fmt/core.h>

#include <utility>

namespace nodetwin {

DataId Draft::mention_data(std::string_view name) {
  const DataId id = data_names_.intern(name);
  if (id == data_defined_.size()) {
    builder.add_data(name, {});
    data_defined_.push_back(false);
  }
  return id;
}

void Draft::define_data(std::string_view name, const Data& data) {
  const DataId id = mention_data(name);
  if (data_defined_[id])
    throw InputError({file_, data.line},
                     fmt::format("data {} is defined twice, first on line {}", quote(name), builder.data(id).line));
  data_defined_[id] = true;
  builder.data(id) = data;
}

void Draft::define_task(const DraftTask& task) {
  if (tasks_.size() >= limits::tasks)
    fail(task, fmt::format("is past the limit of {} tasks", limits::tasks));
  tasks_.push_back(task);
  accesses.close();
  after.close();
  seconds.close();
}

void Draft::fail(const DraftTask& task, const std::string& cause) const {
  throw InputError({file_, task.task.line}, fmt::format("task {} {}", quote(task_names.names()[task.name]), cause));
}

TaskType Draft::type_of(std::size_t index) {
  const DraftTask& draft = tasks_[index];
  TaskType type{.kernel = draft.kernel,
                .flops = draft.flops,
                .timed_by_flops = draft.kernel == 0 && seconds[index].empty(),
                .numbers = draft.numbers};
  for (const Access& access : accesses[index]) {
    if (!data_defined_[access.data])
      fail(draft, fmt::format("uses {}, which is not in \"data\"", quote(data_names_.names()[access.data])));
    if (std::exchange(counted_for_[access.data], index) != index)
      (access.mode == Mode::Scratch ? type.scratch_bytes : type.bytes) += builder.data(access.data).bytes;
  }
  return type;
}

Workload Draft::finish() && {
  counted_for_.assign(data_defined_.size(), SIZE_MAX);
  std::vector<TaskId> ids(task_names.size(), no_task);
  std::vector<TaskId> stream_tails(streams.size() + 1, no_task);
  for (std::size_t index = 0; index < tasks_.size(); ++index) {
    DraftTask& draft = tasks_[index];
    if (ids[draft.name] != no_task)
      fail(draft, "is defined twice; give each task an id of its own");
    draft.task.type = builder.type(type_of(index), seconds[index]);
    const TaskId id = ids[draft.name] = builder.add_task(task_names.names()[draft.name], draft.task, accesses[index]);
    if (draft.task.kind == TaskKind::Collective)
      builder.describe_collective(id, collectives.at(draft.name));
    if (const TaskId before = std::exchange(stream_tails[draft.task.stream], id);
        draft.task.stream != 0 && before != no_task)
      builder.add_dependency(before, id);
  }
  for (std::size_t index = 0; index < tasks_.size(); ++index)
    for (const std::uint32_t name : after[index]) {
      if (ids[name] == no_task)
        fail(tasks_[index], fmt::format("comes after {}, which is not a task", quote(task_names.names()[name])));
      builder.add_dependency(ids[name], ids[tasks_[index].name]);
    }
  WorkloadBuilder built = std::move(builder);
  *this = Draft(file_); // Linking the tasks is the peak of memory.
  return std::move(built).finish();
}

} // namespace nodetwin
