// The gold model for racy_divide: what the CPU says each variant's results must be.
#pragma once

#include <algorithm>
#include <vector>

#include "gold/poison.hpp"
#include "gold/serial_order.hpp"
#include "harness/run.hpp"

namespace atomlab::gold {

struct Results {
  int x;
  std::vector<int> results, replaced = {};  // one of each for each thread
};

// The results if the threads took turns.
inline std::vector<int> quotients(const Run& run) {
  const int divisor = run.get("divisor");
  int x = run.get("start");
  std::vector<int> values(run.total_threads());
  for (int& value : values) value = x /= divisor;
  return values;
}

inline Facts predict(const Run& run) {
  const std::vector<int> results = quotients(run);
  return {main_fact("x", results.back()), {"results", results}};
}

// Some order of the threads must explain every value that was replaced.
inline Outcome judge(const Run& run, const Results& got) {
  const int divisor = run.get("divisor");
  std::vector<int> stored = got.replaced;
  for (int& value : stored) value /= divisor;
  Outcome outcome{{main_fact("x", got.x), {"results", got.results}}};
  outcome.require(explain(run.get("start"), got.replaced, stored, got.x));
  outcome.require_each_equal(got.results, "each thread's result must be its own quotient", stored);
  return outcome;
}

// A data race is promised nothing, so any values are accepted, and only noted as wanted or not.
inline Outcome judge_racy(const Run& run, Results got) {
  std::vector<int> wanted = quotients(run);
  const int last = wanted.back();
  Outcome outcome{{main_fact("x", got.x), {"results", got.results}}};
  if (wanted.size() == 1) outcome.require_equal("x", got.x, last);  // it has nobody to race with
  if (std::ranges::count(wanted, poison<int>) == 0)
    outcome.require_equal("the number of results missing",
                          std::ranges::count(got.results, poison<int>), 0);
  std::ranges::sort(wanted);
  std::ranges::sort(got.results);
  outcome.as_intended = got.x == last && got.results == wanted;
  return outcome;
}

// Here only the reads race. The divisions are atomic, so x itself must be right.
inline Outcome judge_cas_then_read(const Run& run, const Results& got) {
  Outcome outcome = judge_racy(run, got);
  if (run.total_threads() > 1) outcome.require_equal("x", got.x, quotients(run).back());
  return outcome;
}

}  // namespace atomlab::gold
