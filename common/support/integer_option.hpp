#pragma once

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdint>
#include <functional>
#include <string>

namespace atomlab::support {

// Adds a flag that takes a decimal number in [min, max]. CLI11's own conversion would read 010 as
// eight, and clamp a number that overflows.
inline CLI::Option* add_integer(CLI::App& app, const std::string& flag, std::int64_t min,
                                std::int64_t max, const std::string& help,
                                const std::function<void(std::int64_t)>& store) {
  const auto parse = [=](const std::string& text) {
    std::int64_t value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc{} || stop != end || value < min || value > max) {
      throw CLI::ValidationError(flag + " takes a whole number from " + std::to_string(min) +
                                 " to " + std::to_string(max) + ", not '" + text + "'");
    }
    store(value);
  };
  return app.add_option_function<std::string>(flag, parse, help)->type_name("N");
}

}  // namespace atomlab::support
