#pragma once

#include <string>
#include <vector>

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

}  // namespace atomlab::bench
