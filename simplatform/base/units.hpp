#pragma once

#include "simplatform/base/error.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Numbers and units as text, whatever the locale. Inside nodetwin everything is in bytes and seconds.
/// Each parse_ function throws an InputError at `where` for anything but a finite value of 0 or more.
namespace nodetwin {

inline constexpr std::uint64_t KiB = 1024;
inline constexpr std::uint64_t MiB = 1024 * KiB;
inline constexpr std::uint64_t GiB = 1024 * MiB;

/// The number that `text` is as a whole, with any sign, "nan" and "inf" included.
std::optional<double> to_number(std::string_view text);

double parse_number(std::string_view text, const Location& where = {});
std::uint64_t parse_count(std::string_view text, const Location& where = {});
/// "4096", "32MiB", "1.5 GB"
std::uint64_t parse_bytes(std::string_view text, const Location& where = {});
/// "25GB/s", "25GBps", "200Gbps", or bytes per second. Never 0.
double parse_bandwidth(std::string_view text, const Location& where = {});
/// "6.4us", "2 ms", or seconds
double parse_seconds(std::string_view text, const Location& where = {});
/// "2Gf", or flop per second. Never 0.
double parse_speed(std::string_view text, const Location& where = {});
/// "2%" or "0.02"
double parse_fraction(std::string_view text, const Location& where = {});

/// For people: a few digits and a unit.
std::string format_bytes(std::uint64_t bytes);
std::string format_bandwidth(double bytes_per_second);
std::string format_seconds(double seconds);
/// "12.5%"; 0% of nothing.
std::string format_percent(double part, double whole = 1);

} // namespace nodetwin
