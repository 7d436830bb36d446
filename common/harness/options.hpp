#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/runner.hpp"

namespace atomlab {

enum ExitCode { exit_ok = 0, exit_fail = 1, exit_usage = 2, exit_cuda = 3, exit_no_gpu = 77 };

struct Options {
  std::optional<ExitCode> exit;  // set when parsing has already answered, or refused
  bool list = false;
  bool terms = false;
  bool brief = false;
  std::vector<const Variant*> variants;
  std::string backend = "auto";
  std::optional<std::string> json;
  std::optional<std::string> csv;
  std::optional<std::string> html;
  Request request;
};

Options parse_options(const Lesson& lesson, int argc, char** argv);

}  // namespace atomlab
