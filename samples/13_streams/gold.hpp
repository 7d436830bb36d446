// The gold model for streams.
#pragma once

#include "gold/outcome.hpp"
#include "harness/run.hpp"

namespace atomlab::gold {

inline constexpr int batches = 3;  // in batch b, every thread adds b

inline std::int64_t after_batches(const Run& run, int count) {
  const std::int64_t from_each_thread = count * (count + 1) / 2;  // 1 + 2 + ... + count
  return from_each_thread * run.total_threads();
}

inline Facts predict_one_batch(const Run& run) {
  return {main_fact("total", after_batches(run, 1))};
}
inline Facts predict_all_batches(const Run& run) {
  return {main_fact("total", after_batches(run, batches))};
}

inline Outcome judge_one_batch(const Run& run, int total) {
  return {{main_fact("total", total)}, total == after_batches(run, 1)};
}
inline Outcome judge_all_batches(const Run& run, int total) {
  return {{main_fact("total", total)}, total == after_batches(run, batches)};
}

}  // namespace atomlab::gold
