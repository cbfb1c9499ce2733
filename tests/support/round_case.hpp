#pragma once

#include "simplatform/formats/platform_xml.hpp"
#include "tests/support/support.hpp"

namespace nodetwin::testing {

/// A folder with a platform, m.xml, and workloads whose makespans on round_platform() are known by hand.
class RoundCase : public Scratch {
public:
  explicit RoundCase(const Platform& platform = round_platform(1, 1)) {
    write("m.xml", write_platform_xml(platform));
    // 100.01 ms of upload, then 1 ms of work.
    write("upload.json", R"({"data": [{"id": "A", "bytes": 100000000, "home": "RAM"}],
      "tasks": [{"id": "t", "kernel": "scale", "reads": ["A"], "seconds": {"CUDA": 0.001}}]})");
    // 1.01 ms of upload, then 100 ms and 10 ms of work.
    write("compute.json", R"({"data": [{"id": "A", "bytes": 1000000, "home": "RAM"}],
      "tasks": [{"id": "t1", "kernel": "heavy", "reads": ["A"], "seconds": {"CUDA": 0.1}},
                {"id": "t2", "kernel": "light", "after": ["t1"], "seconds": {"CUDA": 0.01}}]})");
  }

  Json replay(const std::string& arguments) const { return run("nodetwin replay m.xml --json " + arguments).json(); }
  double makespan_ms(const std::string& arguments) const { return 1e3 * replay(arguments)["makespan_s"].get<double>(); }

  /// Writes `name`: a seeded graph of tasks that update one of 32 pieces of data from another.
  void write_graph(const std::string& name, std::size_t tasks) const {
    std::string text = R"({"data": [)";
    for (int data = 0; data < 32; ++data)
      text +=
          (data > 0 ? "," : "") + Json{{"id", "d" + std::to_string(data)}, {"bytes", 400000}, {"home", "RAM"}}.dump();
    text += R"(], "tasks": [)";
    std::uint32_t state = 1;
    const auto next = [&](std::uint32_t range) {
      return std::to_string(((state = state * 1664525 + 1013904223) >> 16U) % range);
    };
    for (std::size_t task = 0; task < tasks; ++task) {
      text += std::string(task > 0 ? "," : "") + R"({"id": "t)" + std::to_string(task) + R"(", "kernel": "k)" + next(3);
      text += R"(", "reads": ["d)" + next(32);
      text += R"("], "writes": ["d)" + next(32) + R"("], "seconds": {"CPU": 0.003, "CUDA": 0.0007}})";
    }
    write(name, text + "]}");
  }
};

} // namespace nodetwin::testing
