#pragma once

#include "calibrator/record/spool.hpp"

#include <cupti.h>

#include <string>
#include <unordered_map>

namespace nodetwin {

/// Turns CUPTI's records into the spool's. One thread uses it at a time.
class SpoolWriter {
public:
  SpoolWriter(int file, decltype(&cuptiGetCallbackName) call_name) : file_(file), call_name_(call_name) {}

  void add(const CUpti_Activity& activity);
  void add(const spool::Record& record) { pending_.append(reinterpret_cast<const char*>(&record), sizeof record); }
  void add_failure(const std::string& cause) { add({.kind = spool::Kind::Failure, .name = name_of(cause)}); }
  void write();

private:
  std::uint32_t name_of(const std::string& text);
  void add_call(const CUpti_ActivityAPI& call);
  void add_kernel(const CUpti_ActivityKernel4& kernel);
  void add_stream(const CUpti_ActivityStream& stream);
  void add_wait(const CUpti_ActivitySynchronization& wait);

  int file_;
  decltype(&cuptiGetCallbackName) call_name_;
  std::string pending_;
  std::unordered_map<std::string, std::uint32_t> names_;
};

} // namespace nodetwin
