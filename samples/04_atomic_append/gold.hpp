// The gold model for atomic_append: what the CPU says each variant's results must be.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "gold/append.hpp"
#include "harness/run.hpp"

namespace atomlab::gold {

// Which numbers a variant reports, and whether a race can spoil them.
enum class Checks { exact_counts, exact_copies, racy_counts, racy_copies, racy_counts_and_copies };

using Values = std::vector<unsigned>;
using ThreeLists = std::array<Values, 3>;

inline unsigned kinds(const Run& run) { return run.get("kinds"); }
inline unsigned capacity(const Run& run) {
  return std::min(run.get("capacity"), int(run.total_threads()));
}

// Each list has spare slots after its last, so that gold can catch a write past the end.
inline std::size_t slots(const Run& run) { return capacity(run) + 32; }

// The items that belong in each list.
inline ThreeLists offered(const Run& run) {
  ThreeLists items;
  for (unsigned i = 0, n = kinds(run); i < run.total_threads(); ++i) {
    if (i % n < 3) items[i % n].push_back(i);
  }
  return items;
}

inline Values sizes(const ThreeLists& lists) {
  return {unsigned(lists[0].size()), unsigned(lists[1].size()), unsigned(lists[2].size())};
}

inline Facts describe(const Run& run, const Values& counts) {
  std::int64_t total = 0, dropped = 0;
  for (const unsigned count : counts) {
    total += count;
    dropped += count - std::min(count, capacity(run));
  }
  Facts facts{main_fact("total", total), {"counts", counts}};
  if (dropped > 0) facts.push_back(Fact("dropped", dropped).shown_as("dropped from full lists"));
  return facts;
}

inline Facts predict(const Run& run) { return describe(run, sizes(offered(run))); }

inline Outcome judge(const Run& run, Checks checks, const ThreeLists& lists, const Values& counts,
                     const Values& copies) {
  using enum Checks;
  const bool counts_race = checks == racy_counts || checks == racy_counts_and_copies;
  const Values& reported = checks == exact_counts || checks == racy_counts ? counts : copies;
  const ThreeLists items = offered(run);
  const Values due = sizes(items);

  Outcome outcome{describe(run, reported), reported == due};
  for (unsigned k = 0; k < 3; ++k) {
    Problem problem = check_append(items[k], lists[k], capacity(run));
    if (problem) outcome.as_intended = false;
    if (counts_race) problem = check_racy_append(items[k], lists[k], capacity(run));
    outcome.require(problem, "list " + std::to_string(k));
  }
  if (!counts_race) outcome.require_each_equal(counts, "a count must be that of its items", due);
  if (checks == exact_copies) outcome.require_each_equal(copies, "a copy must be its count", due);

  // Gold follows the kernel's switch, but its author wanted every thread's item to be counted.
  if (outcome.as_intended && due[0] + due[1] + due[2] != run.total_threads()) {
    outcome.wanted = {main_fact("total", run.total_threads())};
    if (checks == exact_counts || checks == exact_copies) outcome.caveat = Caveat::logic_bug;
  }
  return outcome;
}

}  // namespace atomlab::gold
