#include "replay/study/settings.hpp"

#include "simplatform/base/text.hpp"
#include "simplatform/base/units.hpp"

#include <fmt/core.h>

namespace nodetwin {

namespace {

using SetFigure = Setting::Figure;

/// "2x", "x2", "50%", or a change such as "+10%".
std::optional<double> setting_factor(std::string_view value, const Location& where) {
  const std::string lower = to_lower(value);
  if (lower.ends_with('x'))
    return parse_number(value.substr(0, value.size() - 1), where);
  if (lower.starts_with('x') || lower.starts_with('*'))
    return parse_number(value.substr(1), where);
  if (!lower.ends_with('%'))
    return std::nullopt;
  if (lower.starts_with('-'))
    return 1 - parse_fraction(value.substr(1), where);
  return (lower.starts_with('+') ? 1 : 0) + parse_fraction(value, where);
}

double absolute_setting(SetFigure figure, std::string_view value, const Location& where) {
  switch (figure) {
  case SetFigure::Bandwidth:
    return parse_bandwidth(value, where);
  case SetFigure::Memory:
    return equals_ignoring_case(value, "unlimited") ? never : static_cast<double>(parse_bytes(value, where));
  case SetFigure::Speed:
    if (!to_number(value))
      throw InputError(where, "a speed is a factor, such as 2x");
    return parse_number(value, where);
  case SetFigure::Gpus:
    return static_cast<double>(parse_count(value, where));
  default:
    return parse_seconds(value, where);
  }
}

void parse_setting_key(std::string_view key, Setting& setting) {
  constexpr std::array<std::pair<std::string_view, SetFigure>, 5> suffixes{{{".bandwidth", SetFigure::Bandwidth},
                                                                            {".latency", SetFigure::Latency},
                                                                            {".memory", SetFigure::Memory},
                                                                            {".speed", SetFigure::Speed},
                                                                            {".first_call", SetFigure::FirstCall}}};
  constexpr std::string_view overhead = "overhead.";
  const std::string lower = to_lower(key);
  for (const auto& [suffix, figure] : suffixes)
    if (lower.ends_with(suffix)) {
      setting.figure = figure;
      setting.pattern = key.substr(0, key.size() - suffix.size());
      return;
    }
  if (lower == "gpus") {
    setting.figure = SetFigure::Gpus;
  } else if (lower.starts_with(overhead)) {
    setting.figure = SetFigure::Overhead;
    setting.pattern = key.substr(overhead.size());
  } else {
    throw InputError(setting.where(), fmt::format("{} is not a key. {}", quote(key), settings_help()));
  }
}

} // namespace

Setting parse_setting(const std::string& text) {
  Setting setting{.text = text};
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos)
    throw InputError(setting.where(), "this is not KEY=VALUE. " + settings_help());
  parse_setting_key(trim(std::string_view(text).substr(0, equals)), setting);
  const std::string_view value = trim(std::string_view(text).substr(equals + 1));
  const std::optional<double> factor = setting_factor(value, setting.where());
  setting.is_factor = factor.has_value();
  setting.value = factor ? *factor : absolute_setting(setting.figure, value, setting.where());

  const SetFigure figure = setting.figure;
  const bool may_be_zero = figure != SetFigure::Bandwidth && figure != SetFigure::Memory && figure != SetFigure::Speed;
  if (setting.value < 0 || (setting.value == 0 && !may_be_zero))
    throw InputError(setting.where(), "the value must be above 0");
  if (figure == SetFigure::Speed && (setting.value < 1e-9 || setting.value > 1e9))
    throw InputError(setting.where(), "a speed factor must be between 1e-9 and 1e9");
  return setting;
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

std::string settings_help() {
  return "Keys: LINK.bandwidth, LINK.latency, NODE.memory, KERNEL.speed, WORKER.speed, KERNEL@WORKER.speed, "
         "KERNEL.first_call, overhead.NAME, gpus. Names take wildcards. A value is absolute (25GB/s) or a factor (2x)";
}

} // namespace nodetwin
