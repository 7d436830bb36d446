#include "sim/facts.hpp"

#include "types/numbers.hpp"

namespace atomlab::sim {

std::int64_t Value::as_signed() const { return static_cast<std::int64_t>(extend(bits, type)); }

double Value::as_number() const {
  if (type.is_signed()) return static_cast<double>(as_signed());
  return is_one_float() ? to_double(bits, type) : static_cast<double>(bits);
}

}  // namespace atomlab::sim
