#include "calibrator/record/recording.hpp"

#include "simplatform/base/json.hpp"

#include <boost/core/demangle.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

namespace nodetwin {

namespace {

using spool::Kind;

bool is_work(const spool::Record& record) {
  return record.kind == Kind::Kernel || record.kind == Kind::Copy || record.kind == Kind::Memset;
}

/// Work that a crash interrupted has no end.
bool is_span(const spool::Record& record) {
  return (record.kind == Kind::Call || is_work(record)) && record.start_ns > 0 && record.end_ns >= record.start_ns;
}

std::string one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// A kernel's name as its source has it, and a call's without the version that CUPTI adds.
std::string readable(const std::string& name) {
  if (name.starts_with("_Z"))
    return boost::core::demangle(name.c_str());
  const std::size_t version = name.rfind("_v");
  const bool has_version = name.starts_with("cuda") && version != std::string::npos && name.size() - version > 5 &&
                           name.find_first_not_of("0123456789", version + 2) == std::string::npos;
  return has_version ? name.substr(0, version) : name;
}

std::string microseconds(std::uint64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

std::string copy_members(const spool::Record& copy) {
  constexpr std::array<std::string_view, 3> ends{"Device", "Pinned", "Pageable"};
  const bool is_peer = copy.src_device != spool::none;
  const auto letter = [&](spool::End end) { return end != spool::End::Device ? 'H' : is_peer ? 'P' : 'D'; };
  return fmt::format(R"json("cat":"gpu_memcpy","name":"Memcpy {}to{} ({} -> {})","args":{{"bytes":{}{})json",
                     letter(copy.src), letter(copy.dst), ends.at(static_cast<std::size_t>(copy.src)),
                     ends.at(static_cast<std::size_t>(copy.dst)), copy.bytes,
                     is_peer ? fmt::format(R"(,"fromDevice":{},"toDevice":{})", copy.src_device, copy.dst_device) : "");
}

std::string track_name(std::string_view what, const std::string& process, std::uint32_t thread,
                       const std::string& name) {
  return fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})", what, process, thread,
                     one_line(name));
}

} // namespace

Recording::Recording(std::filesystem::path file) : file_(std::move(file)) {
  read([this](const spool::Record& record, const std::string& text) {
    if (record.kind == Kind::Name)
      names_.push_back(readable(text));
    else
      note(record);
  });
}

void Recording::read(const Visit& visit) const {
  std::ifstream in(file_, std::ios::binary);
  std::string text;
  for (spool::Record record; in.read(reinterpret_cast<char*>(&record), sizeof record);) {
    text.resize(record.kind == Kind::Name ? record.bytes : 0);
    if (in.read(text.data(), std::ssize(text)))
      visit(record, text);
  }
}

void Recording::note(const spool::Record& record) {
  if (is_span(record))
    first_ns_ = std::min(first_ns_, record.start_ns);
  if (is_span(record) && is_work(record)) {
    ++pieces_of_work_;
    used_streams_.emplace(record.device, record.stream);
  }
  switch (record.kind) {
  case Kind::Details:
    details_[record.correlation] = {record.stream, record.event};
    break;
  case Kind::Device:
    devices_[record.device] = record;
    break;
  case Kind::LegacyStream:
    legacy_streams_.insert(record.stream);
    break;
  case Kind::BlockingStream:
    blocking_streams_.insert(record.stream);
    break;
  case Kind::Rank:
    rank_ = record;
    break;
  case Kind::Failure:
    failures_.insert(names_.at(record.name));
    break;
  case Kind::End:
    has_ended_ = true;
    break;
  default:
    break;
  }
}

std::string Recording::failure() const {
  if (!failures_.empty())
    return fmt::to_string(fmt::join(failures_, "; "));
  return has_ended_ ? "" : "the program did not end normally or the disk was full, so its last work may be missing";
}

std::string Recording::header() const {
  std::set<std::uint32_t> blocking = blocking_streams_;
  std::erase_if(blocking, [&](std::uint32_t stream) { return legacy_streams_.contains(stream); });
  Json json{{"schemaVersion", 1},
            {"deviceProperties", Json::array()},
            {"baseTimeNanoseconds", first_ns_},
            {"nodetwin",
             {{"made_by", "record"},
              {"version", NODETWIN_VERSION},
              {"legacy_streams", legacy_streams_},
              {"blocking_streams", blocking}}}};
  for (const auto& [id, device] : devices_)
    json["deviceProperties"].push_back({{"id", id}, {"name", names_.at(device.name)}, {"numSms", device.count}});
  if (rank_.device != spool::none && rank_.count != spool::none)
    json["distributedInfo"] = {{"rank", rank_.device}, {"world_size", rank_.count}};
  if (!failure().empty())
    json["nodetwin"]["incomplete"] = failure();
  std::string text = one_line(json);
  text.back() = ',';
  return text;
}

std::string Recording::event_of(const spool::Record& record, const std::vector<std::string>& quoted_names) const {
  const bool is_call = record.kind == Kind::Call;
  std::string text =
      fmt::format(R"({{"ph":"X","pid":{},"tid":{},"ts":{},"dur":{},)",
                  is_call ? process() : std::to_string(record.device), is_call ? record.thread : record.stream,
                  microseconds(record.start_ns - first_ns_), microseconds(record.end_ns - record.start_ns));
  if (is_call) {
    text += fmt::format(R"("cat":"{}","name":{},"args":{{"correlation":{})",
                        names_.at(record.name).starts_with("cuda") ? "cuda_runtime" : "cuda_driver",
                        quoted_names[record.name], record.correlation);
    if (const auto details = details_.find(record.correlation); details != details_.end())
      for (const auto& [key, number] : {std::pair("stream", details->second.first), {"event", details->second.second}})
        text += number == spool::none ? "" : fmt::format(R"(,"{}":{})", key, number);
    return text + "}}";
  }
  if (record.kind == Kind::Kernel)
    text += fmt::format(
        R"("cat":"kernel","name":{},"args":{{"grid":[{}],"block":[{}],"shared memory":{},"registers per thread":{})",
        quoted_names.at(record.name), fmt::join(record.grid, ","), fmt::join(record.block, ","), record.bytes,
        record.count);
  else if (record.kind == Kind::Copy)
    text += copy_members(record);
  else
    text += fmt::format(R"json("cat":"gpu_memset","name":"Memset (Device)","args":{{"bytes":{})json", record.bytes);
  return text + fmt::format(R"(,"device":{},"stream":{},"correlation":{}}}}})", record.device, record.stream,
                            record.correlation);
}

void Recording::write_trace(std::ostream& out) const {
  out << header() << "\"traceEvents\":[\n" << track_name("process", process(), 0, "host");
  for (const auto& [device, stream] : used_streams_) {
    const std::string name = fmt::format("stream {}{}", stream, legacy_streams_.contains(stream) ? " (default)" : "");
    out << ",\n" << track_name("process", std::to_string(device), 0, fmt::format("GPU {}", device));
    out << ",\n" << track_name("thread", std::to_string(device), stream, name);
  }
  std::vector<std::string> quoted_names(names_.size());
  std::ranges::transform(names_, quoted_names.begin(), [](const std::string& name) { return one_line(name); });
  read([&](const spool::Record& record, const std::string& /*text*/) {
    if (is_span(record))
      out << ",\n" << event_of(record, quoted_names);
  });
  out << "\n]}\n";
}

} // namespace nodetwin
