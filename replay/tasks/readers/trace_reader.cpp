#include "replay/tasks/readers/trace_reader.hpp"

#include "replay/tasks/readers/trace_data.hpp"
#include "replay/tasks/readers/trace_recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace nodetwin {

namespace {

/// Tasks are numbered by rising JobId, which is the order of their creation.
class TraceAssembler {
public:
  TraceAssembler(const std::filesystem::path& file, Warnings& warnings)
      : file_(file), warnings_(warnings), trace_(read_tasks_rec(file)), records_(trace_.jobs.size()),
        builder_(file, WorkloadBuilder::Dependencies::ExplicitOnly),
        data_(trace_,
              std::filesystem::exists(beside("data.rec")) ? read_data_rec(beside("data.rec"))
                                                          : std::unordered_map<std::uint64_t, TraceHandle>(),
              builder_) {
    std::iota(records_.begin(), records_.end(), 0);
    std::ranges::stable_sort(records_, {}, [&](std::uint32_t record) { return trace_.jobs[record].id; });
    ids_.reserve(records_.size());
    for (TaskId task = 0; task < records_.size(); ++task) {
      if (!ids_.empty() && ids_.back() == job(task).id)
        throw InputError({file_, job(task).line},
                         fmt::format("job {} appears twice; replay one process's trace at a time", job(task).id));
      ids_.push_back(job(task).id);
    }
  }

  Workload assemble() && {
    check_submissions();
    double first_start_s = std::numeric_limits<double>::infinity();
    for (const TraceJob& record : trace_.jobs)
      if (record.kind == TaskKind::Compute)
        first_start_s = std::min(first_start_s, record.start_s);
    std::vector<std::vector<TaskId>> writers(data_.size());
    for (TaskId task = 0; task < records_.size(); ++task)
      add_task(task, first_start_s, writers);
    add_tag_dependencies();
    Workload workload = std::move(builder_).finish();
    workload.recording = recording_of(workload, trace_.jobs, records_, first_start_s);
    workload.recording->has_tiles = data_.has_tiles();
    if (workload.recording->workers_per_device > 1)
      warnings_.push_back(Location{file_}.describe("several workers shared a GPU in this trace; here a GPU runs one "
                                                   "task at a time, so tasks that overlapped make the run longer"));
    return workload;
  }

private:
  std::filesystem::path beside(std::string_view name) const { return file_.parent_path() / name; }
  const TraceJob& job(TaskId task) const { return trace_.jobs[records_[task]]; }

  const std::vector<Access>& accesses_of(TaskId task) {
    accesses_.clear();
    if (job(task).kind != TaskKind::Sync)
      for (const TraceBuffer& buffer : trace_.buffers[records_[task]])
        data_.add_accesses(buffer, accesses_);
    return accesses_;
  }

  /// Records come in no order, so a file cut between two of them shows as holes in the submissions.
  void check_submissions() {
    std::uint64_t first = UINT64_MAX;
    std::uint64_t last = 0;
    std::uint64_t present = 0;
    for (const TraceJob& record : trace_.jobs)
      if (record.submit_order != 0) {
        first = std::min(first, record.submit_order);
        last = std::max(last, record.submit_order);
        ++present;
      }
    if (present == 0 || last - first < present)
      return;
    const std::uint64_t missing = last - first + 1 - present;
    const std::string holes = fmt::format("{} of the submissions {} to {} have no record", missing, first, last);
    if (missing > present / 100)
      throw InputError({file_}, holes + "; the file is cut short");
    warnings_.push_back(Location{file_}.describe(holes));
  }

  /// `writers` holds, for each piece of data, the tasks that have written it since its last hint. StarPU's hints wait
  /// for those, and not for readers.
  void add_task(TaskId id, double first_start_s, std::vector<std::vector<TaskId>>& writers) {
    const TraceJob& record = job(id);
    const Names& names = trace_.names.names();
    Task task{.kind = record.kind,
              .priority = record.priority,
              .line = record.line,
              .submit_s = std::max(0.0, record.submit_s - first_start_s)};
    if (record.kind == TaskKind::Compute) {
      TaskType type{builder_.kernel(names[record.model != 0 ? record.model : record.name]), record.footprint, 0,
                    record.flops};
      for (const TraceBuffer& buffer : trace_.buffers[records_[id]])
        (buffer.mode == Mode::Scratch ? type.scratch_bytes : type.bytes) += buffer.bytes;
      task.type = builder_.type(type);
    }
    const std::string_view name = record.name != 0                   ? names[record.name]
                                  : record.kind == TaskKind::WontUse ? "wont_use"
                                                                     : "job";
    builder_.add_task(fmt::format("{}_{}", name, record.id), task, accesses_of(id));

    for (const Access& access : accesses_)
      if (record.kind != TaskKind::Compute)
        for (const TaskId writer : std::exchange(writers[access.data], {}))
          builder_.add_dependency(writer, id);
      else if (access.mode != Mode::Read)
        writers[access.data].push_back(id);
    for (const std::uint64_t before : trace_.depends_on[records_[id]]) {
      const auto found = std::ranges::lower_bound(ids_, before);
      if (found == ids_.end() || *found != before)
        throw InputError(
            {file_, record.line},
            fmt::format("job {} depends on job {}, which has no record; the file is cut short", record.id, before));
      builder_.add_dependency(static_cast<TaskId>(found - ids_.begin()), id);
    }
  }

  void add_tag_dependencies() {
    std::size_t known = 0;
    std::size_t unknown = 0;
    if (std::filesystem::exists(beside("dag.dot"))) {
      const TraceGraph graph = read_dag_dot(beside("dag.dot"));
      for (const std::uint64_t id : graph.tagged_jobs)
        if (!std::ranges::binary_search(ids_, id))
          throw InputError({file_}, fmt::format("job {} of dag.dot has no record; the file is cut short, or the two "
                                                "are from different runs",
                                                id));
      std::unordered_map<std::uint64_t, TaskId> tagged;
      for (TaskId task = 0; task < records_.size(); ++task)
        tagged.emplace(job(task).tag, task);
      for (const auto& [before, after] : graph.tag_edges) {
        const bool is_known = tagged.contains(before) && tagged.contains(after);
        ++(is_known ? known : unknown);
        if (is_known)
          builder_.add_dependency(tagged[before], tagged[after]);
      }
    }
    if (known > 0 && unknown == 0)
      return;
    if (const std::size_t inferred = infer_from_accesses(); inferred > 0 || unknown > 0)
      warnings_.push_back(Location{file_}.describe(fmt::format(
          "dependencies between tags are missing ({}); {} were inferred from the order in which tasks used their data",
          unknown > 0 ? fmt::format("{} in dag.dot name tags that no task has", unknown)
                      : "no dag.dot beside it has them",
          inferred)));
  }

  /// Orders each tagged task that has no dependencies after the conflicting accesses that really came before it.
  std::size_t infer_from_accesses() {
    const auto lacks_dependencies = [&](TaskId task) {
      return job(task).tag != 0 && trace_.depends_on[records_[task]].empty();
    };
    std::vector<TaskId> by_start;
    for (TaskId task = 0; task < records_.size(); ++task)
      if (job(task).kind == TaskKind::Compute)
        by_start.push_back(task);
    if (std::ranges::none_of(by_start, lacks_dependencies))
      return 0;
    std::ranges::stable_sort(by_start, {}, [&](TaskId task) { return job(task).start_s; });
    std::vector<TaskId> writers(data_.size(), no_task);
    std::vector<std::vector<TaskId>> readers(data_.size());
    std::size_t inferred = 0;
    for (const TaskId task : by_start) {
      const auto follow = [&](TaskId before) {
        if (before == no_task || before == task || !lacks_dependencies(task) || job(before).end_s > job(task).start_s)
          return;
        builder_.add_dependency(before, task);
        ++inferred;
      };
      for (const auto& [data, mode] : accesses_of(task))
        if (writes(mode)) {
          follow(std::exchange(writers[data], task));
          std::ranges::for_each(std::exchange(readers[data], {}), follow);
        } else if (reads(mode)) {
          follow(writers[data]);
          readers[data].push_back(task);
        }
    }
    return inferred;
  }

  std::filesystem::path file_;
  Warnings& warnings_;
  TraceJobs trace_;
  std::vector<std::uint32_t> records_; ///< By task.
  std::vector<std::uint64_t> ids_;     ///< By task.
  WorkloadBuilder builder_;
  TraceData data_;
  std::vector<Access> accesses_;
};

} // namespace

Workload read_trace(const std::filesystem::path& file, Warnings& warnings) {
  return TraceAssembler(file, warnings).assemble();
}

} // namespace nodetwin
