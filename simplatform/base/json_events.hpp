#pragma once

#include "simplatform/base/error.hpp"

#include <istream>
#include <string_view>

namespace nodetwin {

struct JsonScalar {
  enum class Kind { Null, Flag, Number, Text };
  Kind kind = Kind::Null;
  double number = 0;
  std::string_view text{}; ///< A number's digits too.
};

/// Receives a JSON document piece by piece, so that its size does not matter.
class JsonListener {
public:
  virtual ~JsonListener() = default;
  virtual void open(bool is_object) = 0;
  virtual void close() = 0;
  virtual void key(std::string_view key) = 0;
  virtual void scalar(const JsonScalar& value) = 0;
};

/// Keeps `where.line` at the line being read. Accepts comments. Throws InputError.
void stream_json(std::istream& in, Location& where, JsonListener& listener);

} // namespace nodetwin
