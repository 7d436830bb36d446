// The gold model for locks.
//
// Neither a lock nor a barrier promises a short wait, so even a correct thread may use up its
// tries. That is labelled gave-up, and breaks no guarantee.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "gold/outcome.hpp"
#include "harness/lesson.hpp"

namespace atomlab::gold {

inline constexpr int gave_up_mark = -1;

// The main fact counts the deposits that are accounted for: recorded in the account, or given up.
// It falls short of the blocks only if an update was lost.
inline Facts describe_deposits(std::int64_t recorded, std::int64_t gave_up, std::int64_t sum) {
  return {main_fact("deposits", recorded + gave_up),
          Fact("gave_up", gave_up).shown_as("of which given up"), Fact("sum", sum)};
}

// Block b deposits b + 1.
inline Facts all_deposits(std::int64_t blocks) {
  return describe_deposits(blocks, 0, blocks * (blocks + 1) / 2);
}

inline Facts predict_deposits(const Run& run) { return all_deposits(run.blocks); }

// Did the depositors take turns? In the order of the counts that they found, each must have found
// exactly what those before it left, and the last must have left what is there now.
inline Problem check_turns(const std::vector<int>& counts_found, const std::vector<int>& sums_found,
                           int count, int sum) {
  const auto account = [](std::int64_t n, std::int64_t total) {
    return "count " + std::to_string(n) + " and sum " + std::to_string(total);
  };
  std::vector<int> order(counts_found.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](int block) { return counts_found[block] == gave_up_mark; });
  std::ranges::stable_sort(order, {}, [&](int block) { return counts_found[block]; });
  std::int64_t turns = 0;
  std::int64_t total = 0;
  for (const int block : order) {
    if (counts_found[block] != turns || sums_found[block] != total) {
      return "block " + std::to_string(block) + " found " +
             account(counts_found[block], sums_found[block]) + ", not " + account(turns, total);
    }
    ++turns;
    total += block + 1;
  }
  if (count == turns && sum == total) return {};
  return "it ends with " + account(count, sum) + ", not " + account(turns, total);
}

inline Outcome judge_deposits(Kind kind, const std::vector<int>& counts_found,
                              const std::vector<int>& sums_found, int count, int sum) {
  const auto gave_up = std::ranges::count(counts_found, gave_up_mark);
  const Problem problem = check_turns(counts_found, sums_found, count, sum);
  Outcome outcome{describe_deposits(count, gave_up, sum), !problem};
  if (kind == Kind::correct) {
    outcome.require(problem, "the account");
    if (gave_up > 0) outcome.caveat = Caveat::gave_up;
  } else if (gave_up > 0) {
    outcome.wanted = all_deposits(std::ssize(counts_found));
  }
  return outcome;
}

inline Facts predict_transfers(const Run& run) {
  return {Fact("transfers", run.blocks).shown_as("transfers made")};
}

inline Outcome judge_transfers(bool in_one_order, const std::vector<int>& done,
                               const std::vector<int>& balances) {
  const auto made = std::ranges::count(done, 1);
  Outcome outcome{{main_fact("transfers made", made)}, in_one_order || made == std::ssize(done)};
  if (in_one_order && made < std::ssize(done)) outcome.caveat = Caveat::gave_up;
  int moved = 0;
  for (std::size_t block = 0; block < done.size(); ++block)
    moved += block % 2 == 0 ? done[block] : -done[block];
  outcome.require_equal("the balance of account 0", balances[0], -moved);
  outcome.require_equal("the balance of account 1", balances[1], moved);
  return outcome;
}

// A wrong read is one by a thread that passed the barrier, and did not get the next block's value.
inline Facts describe_ring(std::size_t wrong, std::size_t passed, std::size_t gave_up) {
  return {main_fact("wrong reads", wrong), Fact("passed", passed).shown_as("threads that passed"),
          Fact("gave_up", gave_up).shown_as("threads that gave up")};
}

inline Facts predict_ring(const Run& run) { return describe_ring(0, run.total_threads(), 0); }

inline Outcome judge_ring(const Run& run, bool cooperative, const std::vector<int>& received) {
  const auto is_allowed = [&](int value, std::size_t i) {
    return value == gave_up_mark || value == int((i + run.threads) % received.size());
  };
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < received.size(); ++i) wrong += is_allowed(received[i], i) ? 0 : 1;
  const auto gave_up = std::ranges::count(received, gave_up_mark);
  Outcome outcome{describe_ring(wrong, received.size() - gave_up, gave_up)};
  outcome.as_intended = cooperative || gave_up == 0;
  if (cooperative && gave_up > 0) outcome.caveat = Caveat::gave_up;
  outcome.require_each(received, "a thread past the barrier must get the next block's value",
                       is_allowed);
  return outcome;
}

}  // namespace atomlab::gold
