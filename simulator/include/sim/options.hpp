// The one reader of settings, for lessons, atomcheck and programs built with atomlab_simulate.
#pragma once

#include <map>

#include "sim/export.hpp"
#include "sim/settings.hpp"

namespace atomlab::sim {

// The flag --NAME. Unless it is about the trace, one with a value is also the variable
// ATOMLAB_NAME.
struct Option {
  std::string name;
  std::string value;  // as --help calls it; empty if it takes none
  std::string help;
};

// A user's program has reruns. A lesson searches for its bug by itself.
enum class Subject { lesson, program };

ATOMLAB_EXPORT std::vector<Option> options_for(Subject subject);

struct Chosen {
  Settings settings;
  bool names_schedule = false;
  bool names_memory = false;
};

// Takes each setting from the flags, which are given by name, or else from its variable. Throws
// std::invalid_argument, with a message that names the flag or the variable.
ATOMLAB_EXPORT Chosen read_settings(Subject subject,
                                    const std::map<std::string, std::string>& flags);

}  // namespace atomlab::sim
