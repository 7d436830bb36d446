// The inputs and schedules on which an exercise is tried.
#pragma once

#include <vector>

#include "exercises/catalogue.hpp"
#include "sim/settings.hpp"

namespace atomlab::exercises {

// One run of a learner's program.
struct Trial {
  Input input;
  sim::Schedule schedule;
  bool seeks_shortcuts = false;  // which takes a trace
  Answer expected;
  Answer yours;
  bool is_right = false;
};

// The smallest come first, so that the first to fail is the easiest to follow. Those of one input
// are together.
std::vector<Trial> trials_for(const Exercise& exercise);

}  // namespace atomlab::exercises
