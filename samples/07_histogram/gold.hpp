// The gold model for histogram.
#pragma once

#include <numeric>
#include <random>
#include <vector>

#include "gold/outcome.hpp"
#include "harness/run.hpp"

namespace atomlab::gold {

inline std::size_t size(const Run& run) { return run.total_threads() * run.number("each"); }

// Random bytes, spread evenly over the first `values` bins.
inline std::vector<unsigned char> bytes(const Run& run) {
  const auto values = run.get<unsigned>("values");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same input on every run
  std::vector<unsigned char> input(size(run));
  for (unsigned char& byte : input) byte = static_cast<unsigned>(random()) % values;
  return input;
}

inline Facts predict(const Run& run) { return {main_fact("bytes counted", size(run))}; }

inline Outcome judge(const Run& run, bool is_racy, const std::vector<unsigned char>& input,
                     const std::vector<unsigned>& bins) {
  std::vector<unsigned> wanted(256);
  for (const unsigned char byte : input) ++wanted[byte];

  const std::int64_t counted = std::accumulate(bins.begin(), bins.end(), std::int64_t{0});
  Outcome outcome{{main_fact("bytes counted", counted)}, bins == wanted};
  // One thread has nobody to race with.
  if (is_racy && run.total_threads() > 1) {
    outcome.require_each(
        bins, "a bin that no byte belongs in must stay 0",
        [&](unsigned count, std::size_t b) { return wanted[b] > 0 || count == 0; });
  } else {
    outcome.require_each_equal(bins, "each bin must hold the number of its bytes", wanted);
  }
  return outcome;
}

}  // namespace atomlab::gold
