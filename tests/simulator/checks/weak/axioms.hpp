// The axioms of the PTX memory model (ISA chapter 8), checked by brute force on straight-line
// programs. It shares no code with the simulator.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

namespace atomlab::axioms {

enum class Kind { load, store, add, exchange, cas, reduce, fence, sc_fence };

struct Event {
  Kind kind = Kind::load;
  unsigned thread = 0;
  unsigned cell = 0;
  bool is_strong = true;
  bool acquires = false;
  bool releases = false;
  bool is_wide = true;         // its scope is the device, and not its block
  bool after_barrier = false;  // each block has at most one
  std::uint32_t operand = 0;
  std::uint32_t expected = 0;  // by a CAS

  bool is_fence() const { return kind == Kind::fence || kind == Kind::sc_fence; }
  bool returns_value() const { return !is_fence() && kind != Kind::store && kind != Kind::reduce; }
};

struct Program {
  unsigned cells = 2;
  unsigned threads = 2;
  unsigned threads_in_block = 1;
  bool has_barrier = false;
  std::vector<Event> events;  // at most 32, with each thread's in program order
};

// The cells' final values, and then for each thread what it read, a byte each with the last lowest.
using Outcome = std::vector<std::uint32_t>;

struct Outcomes {
  std::set<Outcome> allowed;
  // Those with no load buffering, and with each cell's stores and the fences in an order in which
  // they could have run.
  std::set<Outcome> in_order;
};

Outcomes outcomes_of(const Program& program);

}  // namespace atomlab::axioms
