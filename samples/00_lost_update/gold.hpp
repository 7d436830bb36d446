// The gold model for lost_update: what the CPU says each variant's results must be.
#pragma once

#include <vector>

#include "gold/serial_order.hpp"
#include "harness/run.hpp"

namespace atomlab::gold {

// If the threads took turns, each would add its 1.
inline Facts predict(const Run& run) { return {main_fact("counter", run.total_threads())}; }

inline Outcome judge_exact(const Run& run, int counter) {
  Outcome outcome{{main_fact("counter", counter)}};
  outcome.require_equal("the counter", counter, run.total_threads());
  return outcome;
}

// A data race is promised nothing, so any value is accepted, and only noted as wanted or not.
inline Outcome judge_racy(const Run& run, int counter) {
  if (run.total_threads() == 1) return judge_exact(run, counter);  // it has nobody to race with
  return {{main_fact("counter", counter)}, counter == int(run.total_threads())};
}

// Some order of the threads must explain every ticket.
inline Outcome judge_tickets(const Run& run, int counter, const std::vector<int>& tickets) {
  Outcome outcome = judge_exact(run, counter);
  outcome.observed.emplace_back("tickets", tickets);
  outcome.require(explain(0, tickets, counter, Op::add, 1));
  return outcome;
}

}  // namespace atomlab::gold
