#pragma once

#include <string>
#include <vector>

#include "process/child.hpp"

namespace atomlab::test {

// Runs a program on a terminal of its own, and presses Ctrl-C once it has shown `cue`. All that it
// wrote is in `out`.
process::Finished interrupt_on_terminal(std::vector<std::string> arguments, const std::string& cue);

}  // namespace atomlab::test
