#pragma once

#include <stdexcept>
#include <string>

namespace atomlab::atomcheck {

enum ExitCode {
  clean = 0,
  errors_found = 1,
  bad_input = 2,
  could_not_check = 3,
  program_failed = 4
};

// Ends the run before the program has started.
struct Failure : std::runtime_error {
  Failure(ExitCode exit_code, const std::string& message)
      : std::runtime_error(message), code(exit_code) {}
  ExitCode code;
};

}  // namespace atomlab::atomcheck
