// The gold model for publish.
//
// CUDA does not say how soon a flag arrives, so even a correct reader may use up its tries. That is
// labelled gave-up, and breaks no guarantee.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "gold/outcome.hpp"
#include "harness/lesson.hpp"

namespace atomlab::gold {

inline Fact gave_up_fact(std::int64_t readers) {
  return Fact("gave_up", readers).shown_as("readers that gave up");
}

// A read is stale if the flag was up, and the payload was not there.
inline Facts predict_message(const Run&) { return {main_fact("stale reads", 0), gave_up_fact(0)}; }

inline Outcome judge_message(Kind kind, const std::vector<int>& received) {
  constexpr int sent = 42;
  constexpr int no_flag = -1;
  const auto gave_up = std::ranges::count(received, no_flag);
  const auto reads = std::ssize(received) - gave_up;
  const auto stale = reads - std::ranges::count(received, sent);
  Outcome outcome{{main_fact("stale reads", stale), Fact("reads", reads).shown_as("reads in all"),
                   gave_up_fact(gave_up)}};
  if (kind == Kind::racy) {
    outcome.as_intended = stale == 0 && gave_up == 0;
  } else {
    outcome.require_each(received, "a reader that saw the flag must get the payload",
                         [](int value, std::size_t) { return value == sent || value == no_flag; });
    if (gave_up > 0) outcome.caveat = Caveat::gave_up;
  }
  return outcome;
}

inline Outcome judge_hunt(Kind kind, const std::vector<int>& early,
                          const std::vector<int>& received) {
  Outcome outcome = judge_message(kind, received);
  outcome.require_each_equal(early, "a load that happens before the write must get the old payload",
                             0);
  return outcome;
}

inline std::vector<unsigned> inputs(const Run& run) {
  std::vector<unsigned> values(run.total_threads());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 1 + i % 7;
  return values;
}

inline unsigned sum(const Run& run) {
  const std::vector<unsigned> values = inputs(run);
  return std::accumulate(values.begin(), values.end(), 0U);
}

inline Facts predict_sum(const Run& run) { return {main_fact("sum", sum(run))}; }

inline Outcome judge_sum(const Run& run, Kind kind, unsigned total, unsigned blocks_done,
                         const std::vector<unsigned>& partials) {
  const std::vector<unsigned> values = inputs(run);
  std::vector<unsigned> due(run.blocks);
  for (std::size_t i = 0; i < values.size(); ++i) due[i / run.threads] += values[i];

  Outcome outcome{{main_fact("sum", total)}, total == sum(run)};
  // The race spoils only the last block's view of the partial sums. The host reads them after the
  // kernel has ended.
  outcome.require_each_equal(partials, "a partial sum must be that of its block", due);
  outcome.require_equal("the count of finished blocks", blocks_done, run.blocks);
  if (kind == Kind::correct) outcome.require_equal("the sum", total, sum(run));
  return outcome;
}

}  // namespace atomlab::gold
