// The gold model for spin_wait: what the CPU says each variant's results must be.
//
// CUDA does not say how soon the writer runs, so even a correct reader may use up its tries. That
// is labelled gave-up, and breaks no guarantee.
#pragma once

#include <algorithm>
#include <vector>

#include "gold/outcome.hpp"
#include "gold/poison.hpp"
#include "harness/run.hpp"

namespace atomlab::gold {

using Values = std::vector<int>;

struct Results {
  Values counters;  // one for each block
  Values seen;      // one for each thread
};

inline Facts describe(int counter, int lowest_seen, int gave_up) {
  return {main_fact("counter", counter),
          Fact("lowest_seen", lowest_seen).shown_as("lowest value seen"),
          Fact("gave_up", gave_up).shown_as("readers that gave up")};
}

inline Facts predict(const Run& run) { return describe(2 * run.get("goal"), run.get("goal"), 0); }

inline Outcome judge_readers(int goal, const Values& counters, const Values& readers, bool atomic) {
  int gave_up = 0;
  for (const int value : readers) gave_up += value < goal ? 1 : 0;
  const int lowest = readers.empty() ? goal : std::ranges::min(readers);
  Outcome outcome{describe(counters.front(), lowest, gave_up), gave_up == 0};
  outcome.require_each_equal(counters, "every counter must end at twice the goal", 2 * goal);
  if (atomic) outcome.require_each_between(readers, "a read must be from 0 to the goal", 0, goal);
  return outcome;
}

// Every thread is a reader, except thread 0 of each block.
inline Values readers(const Run& run, const Results& got) {
  Values seen;
  for (std::size_t i = 0; i < got.seen.size(); ++i) {
    if (i % run.threads != 0) seen.push_back(got.seen[i]);
  }
  return seen;
}

inline Outcome judge_racy(const Run& run, const Results& got) {
  return judge_readers(run.get("goal"), got.counters, readers(run, got), /*atomic=*/false);
}

inline Outcome judge(const Run& run, const Results& got) {
  Outcome outcome = judge_readers(run.get("goal"), got.counters, readers(run, got), true);
  if (!outcome.as_intended) outcome.caveat = Caveat::gave_up;
  outcome.as_intended = true;
  return outcome;
}

inline Outcome judge_release_acquire(const Run& run, const Results& got, const Values& received) {
  Values due(received.size());
  for (std::size_t i = 0; i < due.size(); ++i)
    due[i] = got.seen[i] == run.get("goal") ? int(42 + i / run.threads) : poison<int>;
  Outcome outcome = judge(run, got);
  outcome.require_each_equal(received, "a reader that saw the goal must get its payload", due);
  return outcome;
}

// Here there is one counter, and one reader in each block but the last.
inline Outcome judge_other_block(const Run& run, Results got) {
  got.seen.resize(run.blocks - 1);
  return judge_readers(run.get("goal"), {got.counters.front()}, got.seen, /*atomic=*/true);
}

}  // namespace atomlab::gold
