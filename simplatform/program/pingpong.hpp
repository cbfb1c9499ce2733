#pragma once

#include "simplatform/base/json.hpp"
#include "simplatform/base/units.hpp"
#include "simplatform/model/measurements.hpp"
#include "simplatform/program/command.hpp"

#include <fmt/core.h>

namespace nodetwin {

/// The arguments and the result of `pingpong`, which are the same for real and in simulation.
class PingPong {
public:
  void declare(Arguments& arguments) {
    arguments.positional("A", first_, "A memory node, such as RAM");
    arguments.positional("B", second_, "Another, such as CUDA0");
    arguments.option("--size", "SIZE", bytes_, parse_bytes, "The buffer's size (default: 1)");
    arguments.option("--iterations", "N", iterations_, count_between(1, most_iterations),
                     "The number of round trips (default: 1000)");
    arguments.json_flag(json_);
  }

  /// The first half of a round trip.
  Copy there() const {
    Copy copy{canonical_host_name(first_), canonical_host_name(second_), bytes_};
    if (copy.src == copy.dst)
      throw InputError("a ping-pong needs two different memory nodes, such as RAM CUDA0");
    return copy;
  }

  std::uint64_t iterations() const { return iterations_; }

  void print(double total_s) const {
    const Copy copy = there();
    const double mean_s = total_s / static_cast<double>(iterations());
    if (json_)
      fmt::print("{}", to_text({{"a", copy.src},
                                {"b", copy.dst},
                                {"bytes", copy.bytes},
                                {"iterations", iterations()},
                                {"total_s", total_s},
                                {"mean_s", mean_s}}));
    else
      fmt::print("{} round trips of {} between {} and {}\n  total  {}\n  mean   {} for a round trip\n", iterations(),
                 format_bytes(copy.bytes), copy.src, copy.dst, format_seconds(total_s), format_seconds(mean_s));
  }

private:
  static constexpr std::uint64_t most_iterations = 100'000'000;

  std::string first_;
  std::string second_;
  std::uint64_t bytes_ = 1;
  std::uint64_t iterations_ = 1000;
  bool json_ = false;
};

} // namespace nodetwin
