#pragma once

#include <CLI/CLI.hpp>
#include <concepts>
#include <cstdint>
#include <functional>
#include <string>

#include "support/whole_number.hpp"

namespace atomlab::support {

// Adds a flag that takes a decimal number in [min, max]. CLI11's own conversion would read 010 as
// eight, and clamp a number that overflows.
inline CLI::Option* add_integer(CLI::App& app, const std::string& flag, std::int64_t min,
                                std::int64_t max, const std::string& help,
                                const std::function<void(std::int64_t)>& store) {
  const auto parse = [=](const std::string& text) {
    try {
      store(whole_number(flag, text, min, max));
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(error.what());
    }
  };
  return app.add_option_function<std::string>(flag, parse, help)->type_name("N");
}

// The same for a flag that sets a variable, whose type must hold the whole range.
template <std::integral T>
CLI::Option* add_integer(CLI::App& app, const std::string& flag, std::int64_t min, std::int64_t max,
                         const std::string& help, T& variable) {
  return add_integer(app, flag, min, max, help,
                     [&variable](std::int64_t n) { variable = static_cast<T>(n); });
}

}  // namespace atomlab::support
