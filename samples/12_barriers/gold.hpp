// The gold model for barriers.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "gold/outcome.hpp"
#include "harness/run.hpp"

namespace atomlab::gold {

// 1, 2, 3 and so on, so that a value from the wrong tile changes a sum. Every block reads them all.
inline std::vector<int> tiled_items(const Run& run) {
  std::vector<int> items(run.number("tiles") * run.threads);
  std::iota(items.begin(), items.end(), 1);
  return items;
}

inline Facts predict_mirror_sums(const Run& /*run*/) { return {main_fact("wrong sums", 0)}; }

inline Outcome judge_mirror_sums(const Run& run, const std::vector<int>& sums) {
  const std::vector<int> items = tiled_items(run);
  std::vector<int> columns(run.threads);
  for (std::size_t i = 0; i < items.size(); ++i) columns[i % run.threads] += items[i];
  std::ranges::reverse(columns);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < sums.size(); ++i)
    wrong += sums[i] == columns[i % run.threads] ? 0 : 1;
  return {{main_fact("wrong sums", wrong)}, wrong == 0};
}

// One item for each thread but the spare ones, and always at least one item.
inline std::vector<int> items_to_sum(const Run& run) {
  std::vector<int> items(run.total_threads() -
                         std::min(run.get<std::size_t>("spare"), run.total_threads() - 1));
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = 1 + int(i % 3);
  return items;
}

inline int true_total(const Run& run) {
  const std::vector<int> items = items_to_sum(run);
  return std::accumulate(items.begin(), items.end(), 0);
}

inline Facts predict_total(const Run& run) { return {main_fact("total", true_total(run))}; }

inline Outcome judge_total(const Run& run, int total) {
  return {{main_fact("total", total)}, total == true_total(run)};
}

}  // namespace atomlab::gold
