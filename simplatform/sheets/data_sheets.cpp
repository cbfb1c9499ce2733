#include "simplatform/sheets/data_sheets.hpp"

#include "simplatform/base/json.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/formats/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace nodetwin {

namespace {

/// A figure is a number or a text with a unit, alone or as the "value" of an object that also gives its "source".
template <class Parse>
auto figure_of(const JsonField& field, Parse parse) {
  const JsonField value = field.raw().is_object() ? field.at("value") : field;
  try {
    return parse(value.raw().is_string() ? value.text() : fmt::to_string(value.number()), Location{});
  } catch (const InputError& failure) {
    value.fail(failure.what());
  }
}

DataSheet read_sheet(const std::string& id, const JsonField& field) {
  const auto parse_fabric = [](std::string_view text, const Location& where) {
    return static_cast<Fabric>(parse_choice(text, fabric_names, where));
  };
  DataSheet sheet{.id = to_lower(id),
                  .name = field.find("name") ? field.at("name").text() : id,
                  .memory_bytes = figure_of(field.at("memory"), parse_bytes),
                  .roofline = {.memory_Bps = figure_of(field.at("memory_bandwidth"), parse_bandwidth)},
                  .host_link_Bps = figure_of(field.at("host_link"), parse_bandwidth)};
  sheet.patterns.push_back(sheet.name);
  if (const auto patterns = field.find("matches"))
    for (const JsonField& pattern : patterns->items())
      sheet.patterns.push_back(pattern.text());
  for (const auto& [type, peak] : field.at("peak").members())
    if (!equals_ignoring_case(type, "source"))
      sheet.roofline.peak_flops.at(static_cast<std::size_t>(parse_number_type(type, {"data sheet " + id}))) =
          figure_of(peak, parse_speed);
  if (const auto generation = field.find("generation"))
    sheet.generation = static_cast<int>(std::min<std::uint64_t>(figure_of(*generation, parse_count), 100));
  if (const auto multiprocessors = field.find("multiprocessors"))
    sheet.multiprocessors = figure_of(*multiprocessors, parse_number);
  if (const auto fabric = field.find("fabric")) {
    sheet.fabric = figure_of(fabric->at("kind"), parse_fabric);
    sheet.fabric_Bps = figure_of(*fabric, parse_bandwidth);
  }
  if (const auto peers = field.find("pcie_peers"))
    sheet.has_pcie_peers = peers->flag();
  return sheet;
}

void read_efficiencies(const JsonField& field, Efficiencies& efficiencies) {
  struct Known {
    std::string_view key;
    double Efficiencies::*member;
    double (*parse)(std::string_view, const Location&);
  };
  constexpr auto known =
      std::to_array<Known>({{"host_link", &Efficiencies::host_link, parse_fraction},
                            {"host_duplex", &Efficiencies::host_duplex, parse_fraction},
                            {"fabric", &Efficiencies::fabric, parse_fraction},
                            {"network", &Efficiencies::network, parse_fraction},
                            {"inner_copy", &Efficiencies::inner_copy, parse_fraction},
                            {"usable_memory", &Efficiencies::usable_memory, parse_fraction},
                            {"host_latency", &Efficiencies::host_latency_s, parse_seconds},
                            {"peer_latency", &Efficiencies::peer_latency_s, parse_seconds},
                            {"network_latency", &Efficiencies::network_latency_s, parse_seconds},
                            {"pageable", &Efficiencies::pageable_Bps, parse_bandwidth},
                            {"socket", &Efficiencies::socket_Bps, parse_bandwidth},
                            {"between_sockets", &Efficiencies::between_sockets_Bps, parse_bandwidth}});
  for (const auto& [key, member, parse] : known)
    if (const auto given = field.find(key))
      efficiencies.*member = figure_of(*given, parse);
}

DataSheets load_data_sheets() {
  DataSheets sheets;
  // The first folder of the search path wins, so it is read last.
  std::vector<std::filesystem::path> folders = platform_search_path();
  std::ranges::reverse(folders);
  for (const std::filesystem::path& folder : folders)
    if (std::error_code absent; std::filesystem::exists(folder / "data-sheets.json", absent))
      read_data_sheets(read_text(folder / "data-sheets.json"), sheets);
  return sheets;
}

} // namespace

void read_data_sheets(Text text, DataSheets& sheets) {
  const JsonField root = JsonField::parse(std::move(text));
  if (const auto format = root.find("format"); format && format->count() > 1)
    format->fail("a newer nodetwin wrote these data sheets; upgrade nodetwin");
  if (const auto efficiencies = root.find("efficiencies"))
    read_efficiencies(*efficiencies, sheets.efficiencies);
  std::vector<DataSheet> added;
  for (const auto& [id, field] :
       root.find("gpus") ? root.at("gpus").members() : std::vector<std::pair<std::string, JsonField>>())
    added.push_back(read_sheet(id, field));
  std::erase_if(sheets.gpus,
                [&](const DataSheet& earlier) { return std::ranges::count(added, earlier.id, &DataSheet::id) > 0; });
  sheets.gpus.insert(sheets.gpus.begin(), added.begin(), added.end());
}

const DataSheets& data_sheets() {
  static const DataSheets sheets = load_data_sheets();
  return sheets;
}

const DataSheet& DataSheets::named(std::string_view id) const {
  std::string wanted = to_lower(trim(id));
  std::ranges::replace_if(
      wanted, [](char letter) { return letter == ' ' || letter == '_'; }, '-');
  std::vector<std::string> known;
  for (const DataSheet& sheet : gpus) {
    if (sheet.id == wanted)
      return sheet;
    known.push_back(sheet.id);
  }
  throw InputError(fmt::format("there is no data sheet for {}; there are: {}. Add your own to {}", quote(id),
                               list_some(known, known.size()),
                               (user_platforms_folder() / "data-sheets.json").string()));
}

const DataSheet* DataSheets::matching(const std::string& model) const {
  for (const DataSheet& sheet : gpus)
    if (std::ranges::any_of(sheet.patterns,
                            [&](const std::string& pattern) { return matches_wildcard(pattern, model); }))
      return &sheet;
  return nullptr;
}

bool is_same_gpu(const std::string& model, const std::string& other) {
  if (equals_ignoring_case(model, other))
    return true;
  const DataSheet* sheet = data_sheets().matching(model);
  return sheet != nullptr && sheet == data_sheets().matching(other);
}

/// One model comes in several sizes, which its name may give: "Tesla V100-SXM2-16GB".
static std::optional<std::uint64_t> memory_in_name(const std::string& model) {
  for (const std::string_view word : split(model, " -"))
    if (const std::optional<double> size =
            word.ends_with("GB") ? to_number(word.substr(0, word.size() - 2)) : std::nullopt;
        size >= 1.0 && size < 1e6)
      return static_cast<std::uint64_t>(*size) * GiB;
  return std::nullopt;
}

void describe_from_sheet(const DataSheet& sheet, Host& gpu) {
  gpu.roofline = sheet.roofline;
  if (gpu.memory_bytes == 0)
    gpu.memory_bytes =
        static_cast<std::uint64_t>(static_cast<double>(memory_in_name(gpu.model).value_or(sheet.memory_bytes)) *
                                   data_sheets().efficiencies.usable_memory) /
        MiB * MiB;
  if (gpu.calls.multiprocessors == 0)
    gpu.calls.multiprocessors = sheet.multiprocessors;
  if (gpu.speed_flops == placeholder_flops && sheet.roofline.peak(NumberType::Fp32) > 0)
    gpu.speed_flops = sustained_flops(sheet.roofline, NumberType::Fp32);
}

double pcie_Bps(std::size_t generation) {
  constexpr double third_generation_Bps = 15.754e9;
  return std::ldexp(third_generation_Bps, static_cast<int>(generation) - 3);
}

} // namespace nodetwin
