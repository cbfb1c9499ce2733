#include "simplatform/base/units.hpp"

#include "simplatform/base/text.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <functional>

namespace nodetwin {

namespace {

using UnitScale = std::optional<double>;

UnitScale prefix_scale(std::string_view prefix) {
  if (prefix.empty())
    return 1;
  const std::string lower = to_lower(prefix);
  const std::size_t power = std::string_view("kmgtpe").find(lower.front());
  if (power == std::string_view::npos || (lower.size() > 1 && lower.substr(1) != "i"))
    return std::nullopt;
  return std::pow(lower.size() == 1 ? 1000.0 : 1024.0, static_cast<double>(power + 1));
}

/// The scale of `unit` if it is a prefix followed by `base`.
UnitScale prefixed(std::string_view unit, std::string_view base) {
  if (!to_lower(unit).ends_with(base))
    return std::nullopt;
  return prefix_scale(unit.substr(0, unit.size() - base.size()));
}

double parse_quantity(std::string_view written, const Location& where, std::string_view expected,
                      const std::function<UnitScale(std::string_view)>& scale_of) {
  std::string_view text = trim(written);
  if (text.starts_with('+'))
    text.remove_prefix(1);
  double value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  const std::string_view unit = trim(text.substr(static_cast<std::size_t>(end - text.data())));
  if (unit.starts_with(','))
    throw InputError(where,
                     fmt::format("{} has a comma; write a decimal point and no thousands separator", quote(written)));
  const UnitScale scale = unit.empty() ? 1 : scale_of(unit);
  if (failure != std::errc() || !scale)
    throw InputError(where, fmt::format("{} is not {}", quote(written), expected));
  // Dividing by an exact 1e6 gives the double nearest to "10us"; multiplying by 1e-6 does not.
  value = *scale < 0.01 ? value / std::round(1 / *scale) : value * *scale;
  if (!std::isfinite(value) || value < 0)
    throw InputError(where, fmt::format("{} is impossible: it must be finite and not negative", quote(written)));
  return value;
}

double positive(double value, std::string_view text, const Location& where) {
  if (value <= 0)
    throw InputError(where, fmt::format("{} is impossible: it must be above 0", quote(text)));
  return value;
}

std::uint64_t to_whole(double value, std::string_view text, const Location& where) {
  if (value > 0x1p62)
    throw InputError(where, fmt::format("{} is too large", quote(text)));
  return static_cast<std::uint64_t>(std::llround(value));
}

UnitScale no_unit(std::string_view /*unit*/) {
  return std::nullopt;
}

} // namespace

std::optional<double> to_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+'))
    text.remove_prefix(1);
  double value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size())
    return std::nullopt;
  return value;
}

double parse_number(std::string_view text, const Location& where) {
  return parse_quantity(text, where, "a number", no_unit);
}

std::uint64_t parse_count(std::string_view text, const Location& where) {
  const double value = parse_quantity(text, where, "a whole number", no_unit);
  if (value != std::floor(value))
    throw InputError(where, fmt::format("{} is not a whole number", quote(text)));
  return to_whole(value, text, where);
}

std::uint64_t parse_bytes(std::string_view text, const Location& where) {
  const double bytes = parse_quantity(text, where, "a size such as 4096, 32MiB or 2GB",
                                      [](std::string_view unit) { return prefixed(unit, "b"); });
  if (const std::size_t unit = text.find_first_of("KMGTP");
      unit != std::string_view::npos && text.substr(unit + 1) == "b")
    throw InputError(where, fmt::format("{} could mean bits or bytes; write B for bytes", quote(text)));
  if (to_number(text) && bytes != std::floor(bytes))
    throw InputError(where, fmt::format("{} is not a whole number of bytes", quote(text)));
  return to_whole(bytes, text, where);
}

double parse_bandwidth(std::string_view text, const Location& where) {
  const auto scale_of = [&](std::string_view unit) -> UnitScale {
    if (unit.ends_with("b/s") && unit.size() > 3 && unit.front() < 'a')
      throw InputError(where,
                       fmt::format("{} could mean bits or bytes; write GB/s for bytes, Gbps for bits", quote(unit)));
    if (const UnitScale scale = prefixed(unit, "b/s"))
      return scale;
    const UnitScale scale = prefixed(unit, "bps");
    return scale && unit.ends_with("bps") ? *scale / 8 : scale;
  };
  return positive(parse_quantity(text, where, "a bandwidth such as 25GB/s or 25GBps", scale_of), text, where);
}

double parse_seconds(std::string_view text, const Location& where) {
  return parse_quantity(text, where, "a time such as 6.4us, 2ms or 0.5s", [](std::string_view unit) -> UnitScale {
    constexpr std::array<std::pair<std::string_view, double>, 8> units{
        {{"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"µs", 1e-6}, {"μs", 1e-6}, {"ns", 1e-9}, {"ps", 1e-12}, {"m", 60}}};
    for (const auto& [name, scale] : units)
      if (equals_ignoring_case(unit, name))
        return scale;
    return std::nullopt;
  });
}

double parse_speed(std::string_view text, const Location& where) {
  const auto scale_of = [](std::string_view unit) {
    for (const std::string_view base : {"f", "flops", "flop/s"})
      if (const UnitScale scale = prefixed(unit, base))
        return scale;
    return UnitScale();
  };
  return positive(parse_quantity(text, where, "a speed such as 2Gf", scale_of), text, where);
}

double parse_fraction(std::string_view text, const Location& where) {
  return parse_quantity(text, where, "a fraction such as 2% or 0.02",
                        [](std::string_view unit) { return unit == "%" ? UnitScale(0.01) : std::nullopt; });
}

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array<std::string_view, 7> units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= 1024; ++unit)
    value /= 1024;
  return fmt::format("{:.4g} {}", value, units.at(unit));
}

std::string format_bandwidth(double bytes_per_second) {
  return bytes_per_second >= 1e9 ? fmt::format("{:.2f} GB/s", bytes_per_second / 1e9)
                                 : fmt::format("{:.4g} MB/s", bytes_per_second / 1e6);
}

std::string format_seconds(double seconds) {
  const double size = std::abs(seconds);
  if (size >= 1 || size == 0)
    return fmt::format("{:.{}f} s", seconds, size == 0 ? 0 : 3);
  return size >= 1e-3 ? fmt::format("{:.3f} ms", seconds * 1e3) : fmt::format("{:.2f} us", seconds * 1e6);
}

std::string format_percent(double part, double whole) {
  return fmt::format("{:.1f}%", whole > 0 ? 100 * part / whole : 0);
}

} // namespace nodetwin
