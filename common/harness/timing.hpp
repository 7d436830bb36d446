#pragma once

#include <functional>

#include "gold/outcome.hpp"

namespace atomlab {

struct Timing {
  double median_ms = 0;
  double low_ms = 0;  // the quartiles
  double high_ms = 0;
};

// Times work that is queued on the default stream, with CUDA events, after a warm-up, and with the
// L2 cache emptied of its data before each run. Slow work gets fewer runs.
Timing time_on_gpu(const std::function<void()>& work, int max_runs = 11);

// Adds the cost of work that has just run once, and has been judged. On a GPU that is its time,
// unless gold rejected it. The simulator has no timings, and counts the atomics instead.
Outcome with_cost(Outcome outcome, const std::function<void()>& work);

}  // namespace atomlab
