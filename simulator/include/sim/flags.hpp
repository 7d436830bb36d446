// The simulator's options on a command line.
#pragma once

#include <CLI/CLI.hpp>

#include "sim/options.hpp"

namespace atomlab::sim {

inline constexpr const char* flag_group = "Simulator";

inline void add_flags(CLI::App& app, Subject subject) {
  for (const auto& [name, value, help] : options_for(subject)) {
    CLI::Option* option = value.empty() ? app.add_flag("--" + name, help)
                                        : app.add_option("--" + name, help)->type_name(value);
    option->group(flag_group);
  }
}

// Those that were given, once the command line has been parsed.
inline std::map<std::string, std::string> flags_given(const CLI::App& app) {
  std::map<std::string, std::string> flags;
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group() == flag_group && option->count() > 0)
      flags[option->get_single_name()] = option->as<std::string>();
  }
  return flags;
}

}  // namespace atomlab::sim
