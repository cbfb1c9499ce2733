#pragma once

#include "simplatform/base/json.hpp"

namespace nodetwin::testing {

/// Names that mean something in HTML, CSV, JSON or Paje.
inline const std::vector<std::string> awkward_names{"</script><b>", "=1+1",      "a,\"b\"\nc",
                                                    "<!--<script>", "# 100% \\", "<img src=x onerror=alert(1)>",
                                                    "{{script}}",   "kernel:1",  "né 中"};

/// A chain of tasks of 1 ms on the GPU. Each, its kernel and its 1 MB of data have one of those names.
inline std::string awkward_workload() {
  Json workload;
  for (std::size_t index = 0; index < awkward_names.size(); ++index) {
    const std::string& name = awkward_names[index];
    workload["data"].push_back({{"id", name}, {"bytes", 1000000}, {"home", "RAM"}});
    workload["tasks"].push_back({{"id", name}, {"kernel", name}, {"reads", {name}}, {"seconds", {{"CUDA", 0.001}}}});
    if (index > 0)
      workload["tasks"].back()["after"] = {awkward_names[index - 1]};
  }
  return workload.dump();
}

} // namespace nodetwin::testing
