// The gold model for inc_rollover: what the CPU says each variant's results must be.
#pragma once

#include <vector>

#include "gold/serial_order.hpp"
#include "harness/run.hpp"

namespace atomlab::gold {

using Values = std::vector<unsigned>;  // one for each thread, or for each block

struct Results {
  unsigned counter;
  Values returned, read;
};

inline unsigned start(const Run& run) { return run.number("start"); }
inline unsigned limit(const Run& run) { return run.number("limit"); }
inline unsigned operand(const Run& run, Op op) { return op == Op::add ? 1 : limit(run); }

// Where the counter ends, if every thread makes this call.
inline unsigned ends_at(const Run& run, Op op) {
  return apply_times(run.total_threads(), op, start(run), operand(run, op));
}

inline Facts predict(const Run& run, Op op) { return {main_fact("counter", ends_at(run, op))}; }
inline Facts predict_inc(const Run& run) { return predict(run, Op::inc); }
inline Facts predict_count(const Run& run) { return predict(run, Op::add); }
inline Facts predict_ring_backward(const Run& run) { return predict(run, Op::dec); }

// Some order of the threads must explain every returned value.
inline Outcome judge_tickets(const Run& run, Op op, const Results& got) {
  Outcome outcome{{main_fact("counter", got.counter), {"returned", got.returned}}};
  outcome.require(explain(start(run), got.returned, got.counter, op, operand(run, op)));
  return outcome;
}

// Where the counter would end if it never went back to 0, at a limit or at the largest unsigned.
inline std::int64_t true_count(const Run& run) { return start(run) + run.total_threads(); }

// A counter that went back to 0 broke no rule of CUDA's, but it is not the count that was wanted.
inline Outcome must_count(const Run& run, Outcome outcome) {
  outcome.want({true_count(run)});
  return outcome;
}

// The atomics are checked as ever. The reads are promised nothing; the author wanted each of them,
// and the counter, to show that every thread had counted.
inline Outcome judge_racy_read(const Run& run, Op op, const Results& got) {
  int early = 0;
  for (const unsigned value : got.read) early += value == got.counter ? 0 : 1;
  Outcome outcome = judge_tickets(run, op, got);
  outcome.observed.push_back(Fact("read", got.read).shown_as("read back"));
  outcome.as_intended = got.counter == ends_at(run, Op::add) && early == 0;
  if (!outcome.as_intended) outcome.wanted = {main_fact("counter", true_count(run))};
  if (early > 0) {
    outcome.observed.emplace_back("early_reads", early);
    outcome.wanted.emplace_back("early_reads", 0);
  }
  return outcome;
}

// With the barrier, each block has a counter of its own.
inline Fact block_counter(const Run& run, unsigned value) {
  return main_fact(run.blocks == 1 ? "counter" : "each block's counter", value);
}

inline Facts predict_add_then_barrier(const Run& run) {
  return {block_counter(run, start(run) + run.threads)};
}

inline Outcome judge_add_then_barrier(const Run& run, const Values& counters, const Values& read) {
  const unsigned total = start(run) + run.threads;
  Outcome outcome{{block_counter(run, counters.front()), Fact("read", read).shown_as("read back")}};
  outcome.require_each_equal(counters, "every block's counter must end at the total", total);
  outcome.require_each_equal(read, "every thread must read the total", total);
  outcome.want({run.number("start") + run.threads});
  return outcome;
}

}  // namespace atomlab::gold
