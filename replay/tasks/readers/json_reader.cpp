#include "replay/tasks/readers/json_reader.hpp"

#include "replay/tasks/readers/draft.hpp"
#include "simplatform/base/json_events.hpp"
#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace nodetwin {

namespace {

constexpr std::uint64_t workload_format = 1;

constexpr std::array<std::pair<std::string_view, Mode>, 5> access_keys{{{"reads", Mode::Read},
                                                                        {"writes", Mode::Write},
                                                                        {"commutes", Mode::Commute},
                                                                        {"reduces", Mode::Reduce},
                                                                        {"scratch", Mode::Scratch}}};
constexpr std::array<std::string_view, 3> root_keys{"data", "tasks", "format"};
constexpr std::array<std::string_view, 4> data_keys{"id", "bytes", "home", "memory"};
constexpr std::array<std::string_view, 16> task_keys{
    "id",       "kernel", "reads", "writes",   "seconds",  "after",    "on",      "stream",
    "priority", "copy",   "flops", "submit_s", "wont_use", "commutes", "reduces", "scratch"};
constexpr std::array<std::string_view, 4> remark_keys{"name", "description", "comment", "$schema"};

/// A host's name or a kind of host, in its usual spelling.
std::string place_name(std::string_view text) {
  for (const HostKind kind : {HostKind::Cpu, HostKind::Cuda, HostKind::OpenCL})
    if (equals_ignoring_case(trim(text), to_string(kind)))
      return std::string(to_string(kind));
  return canonical_host_name(text);
}

/// Depth 1 is the document, 2 its lists, 3 one piece of data or one task, 4 a list or object inside a task.
class WorkloadListener final : public JsonListener {
public:
  WorkloadListener(const Location& where, Warnings& warnings)
      : where_(where), warnings_(warnings), draft_(where.file) {}

  Workload finish() && {
    if (!has_tasks_)
      throw InputError({where_.file}, "this JSON has no \"tasks\" list, so it is not a workload");
    return std::move(draft_).finish();
  }

  void open(bool is_object) override {
    if (++depth_ > skip_below_)
      return;
    const bool holds_object = key_ == "seconds" || key_ == "copy";
    const bool holds_list = key_ == "after" || access_mode().has_value();
    if (depth_ > 4 || is_object != (depth_ == 4 ? holds_object : depth_ != 2) ||
        (depth_ == 2 && section_ == "format") || (depth_ == 4 && !holds_object && !holds_list))
      refuse_shape(depth_ - 1);
    has_tasks_ = has_tasks_ || (depth_ == 2 && section_ == "tasks");
    if (depth_ == 3) {
      const auto line = static_cast<std::uint32_t>(where_.line);
      item_ = {.data = {.home = draft_.builder.place("RAM"), .line = line}, .task = {.task = {.line = line}}};
      first_access_ = draft_.accesses.items.size();
    }
  }

  void close() override {
    const std::size_t closed = depth_--;
    if (closed > skip_below_)
      return;
    skip_below_ = SIZE_MAX;
    if (closed != 3)
      return;
    if (!item_.has_id)
      fail_item("has no \"id\"");
    if (section_ == "tasks")
      return close_task();
    if (!item_.has_size)
      fail_item("has no \"bytes\"");
    draft_.define_data(id_, item_.data);
  }

  void key(std::string_view written) override {
    const std::string key = to_lower(written);
    if (depth_ > skip_below_)
      return;
    skip_below_ = SIZE_MAX;
    if (depth_ == 4) {
      inner_key_ = key;
      return;
    }
    const std::span<const std::string_view> known = depth_ == 1          ? std::span<const std::string_view>(root_keys)
                                                    : section_ == "data" ? std::span<const std::string_view>(data_keys)
                                                                         : task_keys;
    const auto found = std::ranges::find(known, key);
    if (found == known.end()) {
      skip_below_ = depth_;
      if (std::ranges::count(remark_keys, key) == 0 && unknown_keys_.size() < 20 && unknown_keys_.emplace(key).second)
        warnings_.push_back(where_.describe(fmt::format("key {} means nothing here, and is ignored", quote(key))));
      return;
    }
    (depth_ == 1 ? section_ : key_) = *found;
    const unsigned bit = 1U << static_cast<unsigned>(found - known.begin());
    unsigned& seen = depth_ == 1 ? root_keys_seen_ : item_.keys_seen;
    if ((std::exchange(seen, seen | bit) & bit) != 0)
      throw InputError(where_, fmt::format("key {} is given twice", quote(key)));
  }

  void scalar(const JsonScalar& value) override {
    if (depth_ >= skip_below_)
      return;
    if (depth_ == 1 && section_ == "format") {
      if (parse_count(value.text, where_) > workload_format)
        throw InputError(where_, fmt::format("this workload has format {}; upgrade nodetwin", quote(value.text)));
    } else if (value.kind == JsonScalar::Kind::Null && depth_ > 0 && depth_ != 2) {
      if (depth_ == 3 && key_ == "home")
        item_.data.home = 0;
    } else if (depth_ < 3 || value.kind == JsonScalar::Kind::Flag) {
      refuse_shape(depth_);
    } else if (key_ == "id") {
      id_ = value.text;
      item_.has_id = !id_.empty();
    } else if (section_ == "data") {
      read_data_value(value.text);
    } else {
      read_task_value(value);
    }
  }

private:
  struct Item {
    Data data{};
    Draft::DraftTask task{};
    bool has_id = false;
    bool has_size = false; ///< Bytes for data; flops for a task.
    PlaceId copy_target = 0;
    unsigned keys_seen = 0;
  };

  [[noreturn]] void refuse_shape(std::size_t depth) const {
    throw InputError(where_, depth == 0   ? R"(a workload is an object: {"data": [...], "tasks": [...]})"
                             : depth <= 2 ? fmt::format("\"{}\" must be a list of objects: [{{...}}, ...]", section_)
                                          : fmt::format("\"{}\" cannot have a value of this kind", key_));
  }

  [[noreturn]] void fail_item(const std::string& cause) const {
    throw InputError({where_.file, item_.data.line}, fmt::format("{} {}{}", section_ == "data" ? "data" : "task",
                                                                 item_.has_id ? quote(id_) + " " : "", cause));
  }

  std::optional<Mode> access_mode() const {
    for (const auto& [name, mode] : access_keys)
      if (name == key_)
        return mode;
    return std::nullopt;
  }

  double seconds_of(const JsonScalar& value) const {
    const bool is_plain = value.kind == JsonScalar::Kind::Number && value.number >= 0;
    return is_plain ? value.number : parse_seconds(value.text, where_);
  }

  void read_data_value(std::string_view text) {
    if (key_ == "bytes")
      std::tie(item_.data.bytes, item_.has_size) = std::pair(parse_bytes(text, where_), true);
    else if (key_ == "home")
      item_.data.home = draft_.builder.place(canonical_host_name(text));
    else
      item_.data.memory = parse_memory_kind(text, where_);
  }

  void read_task_value(const JsonScalar& value) {
    Draft::DraftTask& draft = item_.task;
    const std::string_view text = value.text;
    if (const std::optional<Mode> mode = access_mode())
      draft_.accesses.items.push_back({draft_.mention_data(text), *mode});
    else if (key_ == "seconds")
      draft_.seconds.items.push_back({depth_ == 4 ? timed_place() : 0, seconds_of(value)});
    else if (key_ == "after")
      draft_.after.items.push_back(draft_.task_names.intern(text));
    else if (key_ == "kernel")
      draft.kernel = draft_.builder.kernel(text);
    else if (key_ == "on")
      draft.task.on = draft_.builder.place(place_name(text));
    else if (key_ == "stream")
      draft.task.stream = draft_.streams.intern(text) + 1;
    else if (key_ == "submit_s")
      draft.task.submit_s = seconds_of(value);
    else if (key_ == "flops")
      std::tie(draft.flops, item_.has_size) = std::pair(parse_number(text, where_), true);
    else if (key_ == "priority")
      draft.task.priority = priority_of(text);
    else if (key_ == "wont_use" || (depth_ == 4 && inner_key_ == "data"))
      read_sole_access(text, key_ == "copy" ? TaskKind::Copy : TaskKind::WontUse);
    else if (depth_ == 4 && inner_key_ == "to")
      item_.copy_target = draft_.builder.place(canonical_host_name(text));
    else
      throw InputError(where_, R"(a copy is written "copy": {"data": ID, "to": NODE})");
  }

  void read_sole_access(std::string_view data, TaskKind kind) {
    item_.task.task.kind = kind;
    draft_.accesses.items.push_back({draft_.mention_data(data), Mode::Read});
  }

  PlaceId timed_place() {
    const auto [place, is_new] = timed_places_.try_emplace(inner_key_, 0);
    if (is_new) {
      const std::string name = place_name(inner_key_);
      const HostKind kind = host_kind(name + "0");
      if (kind != HostKind::Cpu && !is_device(kind))
        throw InputError(where_, fmt::format("\"seconds\" names {}, which is not CPU, CUDA, OpenCL or a worker such as "
                                             "CUDA1",
                                             quote(inner_key_)));
      place->second = draft_.builder.place(name);
    }
    return place->second;
  }

  std::int32_t priority_of(std::string_view text) const {
    const double priority = to_number(text).value_or(0.5);
    if (priority != std::floor(priority) || priority < INT32_MIN || priority > INT32_MAX)
      throw InputError(where_, fmt::format("priority {} is not a whole number of 32 bits", quote(text)));
    return static_cast<std::int32_t>(priority);
  }

  void close_task() {
    Draft::DraftTask& draft = item_.task;
    const bool is_timed =
        draft_.seconds.items.size() > draft_.seconds.starts.back() || draft.kernel != 0 || item_.has_size;
    if ((draft.task.kind == TaskKind::Copy) != (item_.copy_target != 0))
      fail_item(R"(is half a copy; write "copy": {"data": ID, "to": NODE})");
    if (draft.task.kind == TaskKind::Compute && !is_timed)
      fail_item(R"(has no duration; give it "seconds", or a "kernel" that the platform has a model of)");
    if (draft.task.kind != TaskKind::Compute) {
      if (is_timed || draft.task.on != 0 || draft_.accesses.items.size() != first_access_ + 1)
        fail_item("is a copy or a hint, so it cannot have a duration, a worker or other data");
      draft.task.on = item_.copy_target;
    }
    draft.name = draft_.task_names.intern(id_);
    draft_.define_task(draft);
  }

  const Location& where_;
  Warnings& warnings_;
  Draft draft_;
  std::size_t depth_ = 0;
  std::size_t skip_below_ = SIZE_MAX; ///< The depth of an unknown key, whose value is passed over.
  std::string_view section_;
  std::string_view key_;
  std::string inner_key_;
  std::string id_;
  Item item_;
  std::size_t first_access_ = 0;
  unsigned root_keys_seen_ = 0;
  bool has_tasks_ = false;
  std::set<std::string, std::less<>> unknown_keys_;
  std::map<std::string, PlaceId> timed_places_;
};

} // namespace

Workload read_json_workload(std::istream& in, const std::string& name, Warnings& warnings) {
  Location where{name};
  WorkloadListener listener(where, warnings);
  stream_json(in, where, listener);
  return std::move(listener).finish();
}

} // namespace nodetwin
