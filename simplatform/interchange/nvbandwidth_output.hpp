#pragma once

#include "simplatform/interchange/nvbandwidth.hpp"
#include <map>

/// What nvbandwidth's forms of output have in common.
namespace nodetwin {

/// From 0.6 on, a two-way test between GPUs has three tables: one for each copy, and their sum.
enum class NvbandwidthPart : std::uint8_t { Whole, First, Second, Total };

/// Gathers what a reader finds, in any order, and settles the number of GPUs and the direction of each table.
class NvbandwidthOutput {
public:
  NvbandwidthOutput(const std::string& file, Warnings& warnings) : report_{file}, warnings_(warnings) {}

  /// Whether a test, named in lower case, times the copy engines of one machine.
  static bool is_wanted(std::string_view test);
  static bool is_between_gpus(std::string_view test);
  /// One figure in GB/s.
  static std::optional<double> parse_cell(std::string_view cell, std::string_view test, const Location& where);

  /// From "v0.8" or "v0.10.0"; any other text tells nothing.
  void set_version(std::string_view version);
  /// From "0: NVIDIA H100 (00000000:00:06)", in a list that must have every GPU, in order.
  void list_gpu(std::string_view entry, const Location& where);
  /// The same from a list that may lack some GPUs, or repeat them.
  void name_gpu(std::string_view entry, const Location& where);
  void add_table(const std::string& test, NvbandwidthPart part, NvbandwidthTable table);
  void skip_test(const std::string& test, const Location& where);

  NvbandwidthReport finish() &&;

private:
  bool row_is_source(const std::string& test, NvbandwidthPart part) const;
  std::size_t count_gpus() const;

  NvbandwidthReport report_;
  Warnings& warnings_;
  std::optional<std::pair<double, double>> version_;
  std::size_t listed_ = 0;
  std::map<std::uint64_t, std::string> models_;
  std::map<std::pair<std::string, NvbandwidthPart>, NvbandwidthTable> tables_;
};

/// Tables, as a plain run prints them.
void read_nvbandwidth_text(const Text& text, NvbandwidthOutput& output, Warnings& warnings);

} // namespace nodetwin
