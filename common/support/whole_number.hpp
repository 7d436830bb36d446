#pragma once

#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace atomlab::support {

// The decimal number in [min, max] that a flag or a variable gives. Throws std::invalid_argument.
inline std::int64_t whole_number(const std::string& source, const std::string& text,
                                 std::int64_t min, std::int64_t max) {
  std::int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc{} && stop == end && value >= min && value <= max) return value;
  throw std::invalid_argument(source + " takes a whole number from " + std::to_string(min) +
                              " to " + std::to_string(max) + ", not '" + text + "'");
}

}  // namespace atomlab::support
