// The cases that simulator_bench times, and the programs that it times the simulator beside.
#pragma once

#include <string>
#include <vector>

#include "process/child.hpp"
#include "support/temp_folder.hpp"

namespace atomlab::bench {

struct Case {
  std::string workload;
  unsigned blocks = 4096;
  bool check = true;
  bool with_oclgrind = false;
  bool in_mean = false;  // one of the textbook kernels, whose speed-ups are averaged
  // How to compare it with the case before it.
  enum Versus { nothing, a_tenth_the_size, unchecked } versus = nothing;

  unsigned threads() const;
};

// Sizes are in proportion to `blocks`, which is that of the histogram.
std::vector<Case> cases_for(unsigned blocks);

// Today's workloads, linked with the simulator of another build or installation.
class Baseline {
 public:
  // Throws support::FileError if BUILD/bin/atomcheck cannot link the workloads.
  explicit Baseline(const std::string& build);

  // The checks are always on.
  std::optional<process::Finished> run(const Case& c) const;

 private:
  support::TempFolder folder_;
};

// Runs the histogram in OpenCL, on one thread of oclgrind-kernel. Its exit code is 0 only if its
// bins are right and it reported no race. Gives nothing if Oclgrind is not installed.
std::optional<process::Finished> oclgrind_histogram(unsigned threads, bool check_races);

}  // namespace atomlab::bench
