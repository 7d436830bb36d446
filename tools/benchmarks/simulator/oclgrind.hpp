#pragma once

#include "process/child.hpp"

namespace atomlab::bench {

// Runs the histogram in OpenCL, on one thread of oclgrind-kernel. Its exit code is 0 only if its
// bins are right and it reported no race. Gives nothing if Oclgrind is not installed.
std::optional<process::Finished> oclgrind_histogram(unsigned threads, bool check_races);

}  // namespace atomlab::bench
