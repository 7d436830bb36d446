// The gold model for add_sub_warp: what the CPU says each variant's results must be.
#pragma once

#include <string>
#include <vector>

#include "gold/serial_order.hpp"
#include "harness/run.hpp"

namespace atomlab::gold {

using Values = std::vector<int>;
using Sums = std::vector<std::int64_t>;

// Cell k belongs to Op k. The "and" cell starts inverted, so that it has bits to clear.
inline Values first_cells(const Run& run) {
  Values cells(op_names.size(), run.get("start"));
  cells[int(Op::bit_and)] = ~run.get("start");
  return cells;
}

// What thread t's operation stores, given what it found.
inline int update(Op op, int old, int t, int amount) {
  switch (op) {
    case Op::add:
    case Op::sub: return apply(op, old, amount);
    case Op::min: return apply(op, old, -t);
    case Op::inc: return apply(op, old, 12);
    case Op::dec: return apply(op, old, 99);
    case Op::cas: return apply(op, old, t + 1, t);
    case Op::bit_and: return apply(op, old, ~(1 << (t % 31)));
    case Op::bit_or: return apply(op, old, 1 << (t % 31));
    default: return apply(op, old, t);
  }
}

// Some order of the threads first, first + step, ... must explain what they got back from cell k.
inline void require_order(Outcome& outcome, const Run& run, const Values& cells, int k,
                          const int* returned, std::size_t first = 0, std::size_t step = 1) {
  const int amount = run.get("amount");
  std::vector<Transition> transitions;
  for (std::size_t t = first; t < run.total_threads(); t += step)
    transitions.push_back({returned[t], update(Op(k), returned[t], t, amount), t});
  outcome.require(explain(first_cells(run)[k], transitions, cells[k]), op_names[k]);
}

// The sums that the author wanted in the first two cells. One that does not fit in an int wraps
// around, which breaks no rule of CUDA's.
inline Sums true_sums(const Run& run, bool divergent = false) {
  const std::int64_t start = run.get("start"), amount = run.get("amount"), n = run.total_threads();
  if (divergent) return {start + amount * ((n + 1) / 2), start - amount * (n / 2)};
  return {start + amount * n, start - amount * n};
}

inline Facts describe(const Sums& a) {
  return {main_fact("a[0]", int(a[0])), Fact("sub", int(a[1])).shown_as("a[1]")};
}

inline Facts predict_add_sub(const Run& run) { return describe(true_sums(run)); }
inline Facts predict_divergent_warp(const Run& run) { return describe(true_sums(run, true)); }

inline Outcome judge_add_sub(const Run& run, const Values& a, const Values& added,
                             const Values& subtracted) {
  Outcome outcome{describe({a[0], a[1]})};
  if (added.size() <= 32) outcome.observed.emplace_back("returned", added);
  require_order(outcome, run, a, 0, added.data());
  require_order(outcome, run, a, 1, subtracted.data());
  outcome.want(true_sums(run));
  return outcome;
}

inline Outcome judge_divergent_warp(const Run& run, const Values& a, const Values& returned) {
  Outcome outcome{describe({a[0], a[1]})};
  require_order(outcome, run, a, 0, returned.data(), 0, 2);  // the even threads
  require_order(outcome, run, a, 1, returned.data(), 1, 2);  // the odd ones
  outcome.want(true_sums(run, /*divergent=*/true));
  return outcome;
}

inline Fact cell_fact(int k, int value) {
  const std::string label = std::string(op_names[k]) + " cell";
  return k == 0 ? main_fact(label, value) : Fact(op_names[k], value).shown_as(label);
}

inline Facts predict_all_eleven(const Run& run) {
  Values cells = first_cells(run);
  const int amount = run.get("amount"), n = run.total_threads();
  Facts facts;
  for (int k = 0; k < 11; ++k) {
    if (Op(k) == Op::exch || Op(k) == Op::cas) continue;  // these depend on the order
    for (int t = 0; t < n; ++t) cells[k] = update(Op(k), cells[k], t, amount);
    facts.push_back(cell_fact(k, cells[k]));
  }
  return facts;
}

inline Outcome judge_all_eleven(const Run& run, const Values& cells, const Values& returned) {
  Outcome outcome;
  for (int k = 0; k < 11; ++k) {
    outcome.observed.push_back(cell_fact(k, cells[k]));
    require_order(outcome, run, cells, k, &returned[k * run.total_threads()]);
  }
  outcome.want(true_sums(run));
  return outcome;
}

}  // namespace atomlab::gold
