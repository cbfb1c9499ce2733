#include "simplatform/edit/setting.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/model/platform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace nodetwin {

namespace {

using SetFigure = Setting::Figure;
using ParseFigure = double (*)(std::string_view, const Location&);

double parse_memory_size(std::string_view value, const Location& where) {
  return equals_ignoring_case(value, "unlimited") ? HUGE_VAL : static_cast<double>(parse_bytes(value, where));
}

double parse_whole_figure(std::string_view value, const Location& where) {
  return static_cast<double>(parse_count(value, where));
}

struct SettingKey {
  SetFigure figure;
  std::string_view before; ///< What stands before the pattern; the whole key if it takes none.
  std::string_view after;
  ParseFigure parse; ///< Null for a choice among `words`.
  std::vector<std::string_view> words{};

  bool takes_pattern() const { return !after.empty() || before.ends_with('.'); }
};

const std::vector<SettingKey>& setting_keys() {
  static const std::vector<SettingKey> keys{
      {SetFigure::Bandwidth, "", ".bandwidth", parse_bandwidth},
      {SetFigure::Latency, "", ".latency", parse_seconds},
      {SetFigure::Duplex, "", ".duplex", parse_fraction},
      {SetFigure::Memory, "", ".memory", parse_memory_size},
      {SetFigure::Speed, "", ".speed", parse_speed},
      {SetFigure::FirstCall, "", ".first_call", parse_seconds},
      {SetFigure::Overhead, "overhead.", "", parse_seconds},
      {SetFigure::Gpus, "gpus", "", parse_whole_figure},
      {SetFigure::Ranks, "ranks", "", parse_whole_figure},
      {SetFigure::Buffers, "buffers", "", nullptr, {"pinned", "pageable", "write-combined", "pageable-warm"}},
      {SetFigure::Pageable, "pageable", "", nullptr, {"cold", "warm"}},
      {SetFigure::Graphs, "graphs", "", nullptr, {"off", "on"}},
      {SetFigure::Profiler, "profiler", "", nullptr, {"off", "on"}},
  };
  return keys;
}

const SettingKey& key_of(SetFigure figure) {
  return *std::ranges::find(setting_keys(), figure, &SettingKey::figure);
}

const SettingKey& find_setting_key(std::string_view written, const Location& where) {
  const std::string lower = to_lower(written);
  for (const SettingKey& key : setting_keys())
    if (key.takes_pattern() ? lower.starts_with(key.before) && lower.ends_with(key.after) : lower == key.before)
      return key;
  throw InputError(where, fmt::format("{} is not a key. {}", quote(written), settings_help()));
}

/// "2x", "x2", "50%", or a change such as "+10%".
std::optional<double> setting_factor(SetFigure figure, std::string_view value, const Location& where) {
  const std::string lower = to_lower(value);
  if (figure == SetFigure::Speed && to_number(value))
    return parse_number(value, where);
  if (lower.ends_with('x'))
    return parse_number(value.substr(0, value.size() - 1), where);
  if (lower.starts_with('x') || lower.starts_with('*'))
    return parse_number(value.substr(1), where);
  if (!lower.ends_with('%') || figure == SetFigure::Duplex)
    return std::nullopt;
  if (lower.starts_with('-'))
    return 1 - parse_fraction(value.substr(1), where);
  return (lower.starts_with('+') ? 1 : 0) + parse_fraction(value, where);
}

void require_possible(const Setting& setting) {
  const SetFigure figure = setting.figure;
  const bool may_be_zero = key_of(figure).parse == parse_seconds || figure == SetFigure::Gpus;
  if (setting.value < 0 || (setting.value == 0 && !may_be_zero))
    throw InputError(setting.where(), "the value must be above 0");
  if (figure == SetFigure::Speed && setting.is_factor && (setting.value < 1e-9 || setting.value > 1e9))
    throw InputError(setting.where(),
                     "a speed factor must be between 1e-9 and 1e9; give a rate its unit, such as 50Tf");
  if (figure == SetFigure::Ranks && setting.is_factor)
    throw InputError(setting.where(), "give a number of ranks, not a factor");
}

} // namespace

Setting Setting::scaled(Figure figure, const std::string& pattern, double factor) {
  const SettingKey& key = key_of(figure);
  return {fmt::format("{}{}{}={}x", key.before, pattern, key.after, factor), figure, pattern, true, factor};
}

Setting Setting::chosen(Figure figure, std::size_t value) {
  const SettingKey& key = key_of(figure);
  const std::string word = key.words.empty() ? std::to_string(value) : std::string(key.words.at(value));
  return {fmt::format("{}={}", key.before, word), figure, "", false, static_cast<double>(value)};
}

void Setting::matches_nothing(std::string_view what, const std::vector<std::string>& names) const {
  throw InputError(where(), fmt::format("{} matches no {}; there are: {}", quote(pattern), what, list_some(names)));
}

Setting parse_setting(const std::string& text) {
  Setting setting{.text = text};
  const Location where = setting.where();
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos)
    throw InputError(where, "this is not KEY=VALUE. " + settings_help());
  const std::string_view name = trim(std::string_view(text).substr(0, equals));
  const std::string_view value = trim(std::string_view(text).substr(equals + 1));
  const SettingKey& key = find_setting_key(name, where);
  setting.figure = key.figure;
  setting.pattern = name.substr(key.before.size(), name.size() - key.before.size() - key.after.size());
  if (key.parse == nullptr) {
    setting.value = static_cast<double>(parse_choice(value, key.words, where));
    return setting;
  }
  const std::optional<double> factor = setting_factor(key.figure, value, where);
  setting.is_factor = factor.has_value();
  setting.value = factor ? *factor : key.parse(value, where);
  require_possible(setting);
  return setting;
}

std::vector<std::string> texts_of(const std::vector<Setting>& settings) {
  std::vector<std::string> texts(settings.size());
  std::ranges::transform(settings, texts.begin(), &Setting::text);
  return texts;
}

std::string literal_pattern(std::string_view name) {
  std::string pattern;
  for (const char letter : name) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos)
      pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

std::string host_pattern(const std::string& pattern) {
  for (const HostKind kind : {HostKind::Cpu, HostKind::Cuda, HostKind::OpenCL})
    if (equals_ignoring_case(pattern, to_string(kind)))
      return pattern + "*";
  return canonical_host_name(pattern);
}

std::string settings_help() {
  return "Keys: LINK.bandwidth, LINK.latency, LINK.duplex, NODE.memory, KERNEL.speed, WORKER.speed, "
         "KERNEL@WORKER.speed, "
         "KERNEL.first_call, overhead.NAME, gpus. Names take wildcards. A value is absolute (25GB/s) or a factor (2x). "
         "For programs: buffers=pinned|pageable, pageable=cold|warm, graphs=on, profiler=off, host.speed, ranks";
}

} // namespace nodetwin
