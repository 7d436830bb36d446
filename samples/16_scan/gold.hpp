// The gold model for scan.
#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include "gold/append.hpp"
#include "harness/lesson.hpp"

namespace atomlab::gold {

// Rising numbers, of which an irregular half are even.
inline std::vector<int> items(const Run& run) {
  std::vector<int> all(run.total_threads());
  for (unsigned i = 0; i < all.size(); ++i) all[i] = int(2 * i + (i * i * 2654435761U >> 31));
  return all;
}

inline Facts describe(std::size_t misplaced, unsigned gave_up) {
  return {main_fact("items out of place", misplaced),
          Fact("gave_up", gave_up).shown_as("blocks that gave up")};
}
inline Facts predict_list(const Run& /*run*/) { return describe(0, 0); }

// A block that gives up leaves its places unwritten.
inline Outcome judge_list(const Run& run, Kind kind, const std::vector<int>& list,
                          unsigned gave_up) {
  std::vector<unsigned> kept;
  std::ranges::copy_if(items(run), std::back_inserter(kept),
                       [](int item) { return item % 2 == 0; });
  std::size_t misplaced = 0;
  for (std::size_t place = 0; place < list.size(); ++place) {
    if (list[place] == poison<int>) continue;
    if (place >= kept.size() || list[place] != int(kept[place])) ++misplaced;
  }
  Outcome outcome{describe(misplaced, gave_up),
                  misplaced == 0 && (gave_up == 0 || kind == Kind::correct)};
  if (gave_up == 0)
    outcome.require(check_append(kept, {list.begin(), list.end()}, list.size()), "the list");
  if (gave_up > 0 && kind == Kind::correct) outcome.caveat = Caveat::gave_up;
  return outcome;
}

}  // namespace atomlab::gold
