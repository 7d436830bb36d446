// The gold model for min_max. It compares floats as floats, and knows nothing of their bits.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "gold/outcome.hpp"
#include "harness/run.hpp"

namespace atomlab::gold {

// top, top - step, top - 2 * step and so on, shuffled by striding through them with a prime.
inline std::vector<float> items(const Run& run) {
  const std::int64_t top = run.number("top");
  const std::int64_t step = run.number("step");
  std::vector<float> values(run.total_threads());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto rank = static_cast<std::int64_t>((7907 * i + 4) % values.size());
    values[i] = static_cast<float>(top - step * rank);
  }
  return values;
}

inline bool has_nan(const Run& run) {
  return run.get("nan") >= 0 && run.get<std::size_t>("nan") < run.total_threads();
}

inline std::vector<float> items_with_nan(const Run& run) {
  std::vector<float> values = items(run);
  if (has_nan(run)) values[run.get("nan")] = std::numeric_limits<float>::quiet_NaN();
  return values;
}

inline Problem differs(float actual, float expected) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return {};
  return "got " + std::to_string(actual) + ", but gold says " + std::to_string(expected);
}

inline float largest(const Run& run) { return std::ranges::max(items(run)); }

inline Facts predict_max(const Run& run) { return {main_fact("maximum", largest(run))}; }

inline Outcome judge_max(const Run& run, float best) {
  Outcome outcome{{main_fact("maximum", best)}};
  outcome.require(differs(best, largest(run)), "the maximum");
  return outcome;
}

inline Outcome judge_racy_max(const Run& run, float best) {
  // One thread has nobody to race with.
  if (run.total_threads() == 1) return judge_max(run, best);
  return {{main_fact("maximum", best)}, best == largest(run)};
}

// As ints, negative floats come below all the others, but backwards among themselves.
inline float largest_as_int(const Run& run) {
  return largest(run) >= 0 ? largest(run) : std::ranges::min(items(run));
}

inline Facts describe_int_cast(const Run& run, float best) {
  return {main_fact("maximum", best), {"true_maximum", largest(run)}};
}

inline Facts predict_int_cast(const Run& run) {
  return describe_int_cast(run, largest_as_int(run));
}

inline Outcome judge_int_cast(const Run& run, float best) {
  Outcome outcome{describe_int_cast(run, best)};
  outcome.require(differs(best, largest_as_int(run)), "the maximum by int order");
  if (best != largest(run)) {
    outcome.caveat = Caveat::logic_bug;
    outcome.wanted = predict_max(run);
  }
  return outcome;
}

inline float largest_or_nan(const Run& run) {
  return has_nan(run) ? std::numeric_limits<float>::quiet_NaN() : largest(run);
}

struct Range {
  std::size_t least;
  std::size_t most;
};

// A loop that compares floats traps each thread that comes after the NaN. The maximum starts as the
// first item, so a NaN there traps them all. Elsewhere, the thread that stores it gets away.
inline Range threads_giving_up(const Run& run, bool compares_floats) {
  const std::size_t all = run.total_threads();
  if (!compares_floats || !has_nan(run)) return {0, 0};
  return run.get("nan") == 0 ? Range{all, all} : Range{0, all - 1};
}

inline Fact gave_up_fact(unsigned threads) {
  return Fact("gave_up", threads).shown_as("threads that gave up");
}

inline Facts predict_cas(const Run& run) {
  return {main_fact("maximum", largest_or_nan(run)), gave_up_fact(0)};
}

inline Outcome judge_cas(const Run& run, float best, unsigned gave_up, bool compares_floats) {
  const auto [least, most] = threads_giving_up(run, compares_floats);
  Outcome outcome{{main_fact("maximum", best), gave_up_fact(gave_up)}, gave_up == 0};
  outcome.require(differs(best, largest_or_nan(run)), "the maximum");
  if (gave_up < least || gave_up > most) {
    outcome.require(std::to_string(gave_up) + " threads gave up, but gold says " +
                    std::to_string(least) + " to " + std::to_string(most));
  }
  return outcome;
}

inline std::int64_t first_smallest(const std::vector<float>& values) {
  return std::ranges::min_element(values) - values.begin();
}

inline Facts predict_argmin(const Run& run) {
  const std::vector<float> values = items(run);
  return {main_fact("index", first_smallest(values)), {"minimum", std::ranges::min(values)}};
}

// The index races, but the minimum does not. Of equal items, any will do.
inline Outcome judge_racy_argmin(const Run& run, unsigned index, float minimum) {
  const std::vector<float> values = items(run);
  Outcome outcome{{main_fact("index", index), {"minimum", minimum}}};
  outcome.require(differs(minimum, std::ranges::min(values)), "the minimum");
  if (values.size() == 1) outcome.require_equal("the index", index, 0);
  outcome.as_intended = index < values.size() && values[index] == minimum;
  return outcome;
}

inline Outcome judge_argmin_packed(const Run& run, unsigned index, float minimum) {
  Outcome outcome = judge_racy_argmin(run, index, minimum);
  outcome.require_equal("the first smallest item's index", index, first_smallest(items(run)));
  return outcome;
}

}  // namespace atomlab::gold
