#pragma once

#include <cstdint>

namespace nodetwin {

using TaskId = std::uint32_t;
using DataId = std::uint32_t;

inline constexpr TaskId no_task = UINT32_MAX;
inline constexpr DataId no_data = UINT32_MAX;

enum class Mode : std::uint8_t {
  Read,
  Write,
  ReadWrite,
  Commute, ///< Reads and writes; neighbouring tasks with this mode run one at a time, in any order.
  Reduce,  ///< Adds to a partial result on the worker's memory node; neighbours run at the same time.
  Scratch, ///< Needs the space only.
};

constexpr bool reads(Mode mode) {
  return mode == Mode::Read || mode == Mode::ReadWrite || mode == Mode::Commute;
}
constexpr bool writes(Mode mode) {
  return mode == Mode::Write || mode == Mode::ReadWrite || mode == Mode::Commute;
}

struct Access {
  DataId data = 0;
  Mode mode = Mode::Read;
};

} // namespace nodetwin
