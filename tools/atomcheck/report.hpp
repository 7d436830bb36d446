#pragma once

#include <string>

#include "atomcheck/options.hpp"
#include "process/child.hpp"
#include "sim/record.hpp"
#include "sim/sources.hpp"

namespace atomlab::atomcheck {

struct Report {
  const Options& options;
  sim::Record record;
  process::Ending ending;
  sim::Sources sources;

  // Why some or all of the program was not checked; empty if it all was.
  std::string unchecked() const;
  ExitCode exit_code() const;
  std::string to_text() const;
  std::string to_json() const;
};

// The report of a check that never got as far as running the program.
std::string failure_json(const Options& options, int exit_code, const std::string& reason);

}  // namespace atomlab::atomcheck
