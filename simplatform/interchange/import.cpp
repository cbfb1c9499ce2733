#include "simplatform/interchange/import.hpp"

#include "simplatform/base/units.hpp"
#include "simplatform/interchange/hwloc_machine.hpp"
#include "simplatform/interchange/nvbandwidth.hpp"
#include "simplatform/interchange/skepu.hpp"
#include "simplatform/interchange/starpu_folder.hpp"
#include "simplatform/interchange/starpu_machine.hpp"

#include <algorithm>

namespace nodetwin {

namespace {

Calibration import_simgrid_xml(const Text& text, Warnings& warnings) {
  return read_starpu_machine({.xml = text}, warnings);
}

struct ImportFormat {
  std::string_view mark; ///< In lower case; found anywhere in the file.
  Calibration (*read)(const Text&, Warnings&);
};

constexpr std::array import_formats{
    ImportFormat{"<platform", import_simgrid_xml},
    ImportFormat{"<topology", import_hwloc},
    ImportFormat{"nvbandwidth", import_nvbandwidth},
    ImportFormat{"_memcpy_", import_nvbandwidth},
};

/// SkePU's file has no mark: it is lines of seven numbers.
bool looks_like_skepu(const Text& text) {
  return to_lower(text.file).ends_with(".dat") || std::ranges::any_of(split_lines(text.content), [](const Line& line) {
           const std::vector<std::string_view> words = split(line.text.substr(0, line.text.find('#')), " \t;\",");
           return words.size() == 7 &&
                  std::ranges::all_of(words, [](auto word) { return to_number(word).has_value(); });
         });
}

} // namespace

Calibration import_text(const Text& text, Warnings& warnings) {
  const std::string lower = to_lower(text.content);
  for (const ImportFormat& format : import_formats)
    if (lower.find(format.mark) != std::string::npos)
      return format.read(text, warnings);
  if (looks_like_skepu(text))
    return import_skepu(text, warnings);
  throw InputError({text.file},
                   std::string(trim(lower).empty() ? "this file is empty" : "this kind of file is unknown") +
                       "; import reads a StarPU sampling folder, a SimGrid platform, nvbandwidth's output, "
                       "hwloc's XML or SkePU's bandwidthMeasures.dat");
}

Calibration import_calibration(const std::filesystem::path& source, const std::string& host, Warnings& warnings) {
  std::error_code failure;
  const std::filesystem::path skepu_file = source / skepu_file_name;
  const bool holds_skepu_file = std::filesystem::exists(skepu_file, failure);
  if (std::filesystem::is_directory(source, failure) && !holds_skepu_file)
    return import_starpu_folder(source, host, warnings);
  const Text text = read_text(holds_skepu_file ? skepu_file : source);
  // A matrix makes sense only with the files beside it.
  const std::optional<std::string> owner = starpu_host_of(source.filename());
  if (owner && !equals_ignoring_case(source.extension().string(), ".xml"))
    return import_starpu_folder(std::filesystem::absolute(source).parent_path(), *owner, warnings);
  if (!host.empty())
    warnings.emplace_back("--host is ignored: it chooses among the machines of a StarPU folder");
  Calibration calibration = import_text(text, warnings);
  calibration.platform.name = owner.value_or("");
  return calibration;
}

} // namespace nodetwin
