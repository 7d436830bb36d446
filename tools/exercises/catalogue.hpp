// The exercises: what each is given, and what it must answer. None of it comes from their files.
#pragma once

#include <string>
#include <vector>

#include "sim/diagnosis.hpp"

namespace atomlab::exercises {

using Input = std::vector<int>;
using Numbers = std::vector<double>;  // a double holds any int or float exactly
using Answer = std::vector<Numbers>;  // one entry for each printed line

// At most `atomics` global atomics for every `items` of input, or part of that many.
struct AtomicsCap {
  int atomics = 0;  // 0 for no cap
  int items = 1;
};

struct Exercise {
  std::string folder;
  int least = 0;  // the range of the input's values
  int most = 0;
  Answer (*gold)(const Input&) = nullptr;
  std::string legend;  // what the answer's numbers mean
  std::string hint;
  // The warnings that would hide its mistake, and not mend it. Others are accepted with a note.
  std::vector<sim::Cause> fails_on;
  bool any_order = false;
  bool needs_blocks = false;  // one block would hide its mistake, and not mend it
  bool hands_over = false;    // data goes from thread to thread, and making it atomic is no repair
  AtomicsCap cap;
  bool host_may_rescale = false;  // the kernels may leave a whole number of some smaller unit
  // For a float result, which may be this far from gold, but must not vary with the schedule.
  double (*tolerance)(const Input&) = nullptr;
  // The steps after `hint`, for an exercise in which the learner writes the kernel.
  std::vector<std::string> further_hints;
  std::vector<Input> tricky_inputs;  // that show a likely mistake which seeded ones would not

  std::vector<std::string> first_hints(std::size_t count) const;
  bool is_to_be_written() const { return !further_hints.empty(); }
  std::string name() const { return folder.substr(folder.find('_') + 1); }
};

const std::vector<Exercise>& catalogue();

}  // namespace atomlab::exercises
