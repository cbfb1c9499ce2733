#include "simplatform/model/roofline.hpp"
#include "simplatform/base/text.hpp"

namespace nodetwin {

std::optional<double> estimate_seconds(const Roofline& /*roofline*/, const KernelWork& /*work*/) { return std::nullopt; }

NumberType parse_number_type(std::string_view text, const Location& where) {
  for (const auto& [name, type] : {std::pair("double", NumberType::Fp64), {"float", NumberType::Fp32}, {"half", NumberType::Fp16}})
    if (equals_ignoring_case(trim(text), name))
      return type;
  for (std::size_t type = 0; type < number_type_names.size(); ++type)
    if (equals_ignoring_case(trim(text), number_type_names.at(type)))
      return static_cast<NumberType>(type);
  throw InputError(where, "type " + quote(text) + " is not float or double, nor one of fp64, fp32, tf32, fp16, bf16 and fp8");
}

} // namespace nodetwin
