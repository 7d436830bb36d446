// Which mistake a race comes from.
#pragma once

#include "checks/idioms.hpp"
#include "checks/races/race_report.hpp"

namespace atomlab::sim {

struct RacingAccess {
  Pc pc;
  const Instruction& instruction;
  Idioms idioms;
  bool overwrites;   // a volatile store that can undo a write which its thread's read did not see
  bool raises_flag;  // a volatile write whose value some thread reads as a flag

  bool is_plain(Op op) const { return instruction.op == op && instruction.order == Order::plain; }
  // Whether this read only learns from `write` how far another thread has got, and takes no data.
  bool reads_flag_of(const RacingAccess& write) const;
};

struct RacingPair {
  const Program& program;
  const ReadsBefore& reads_before;
  const Race& race;
  RacingAccess a;  // the earlier
  RacingAccess b;

  Idioms idioms_at(Pc pc) const { return {program, pc, &reads_before}; }
  template <class Test>
  bool either(Test test) const {
    return test(a, b) || test(b, a);
  }
};

// The first cause that fits. The known idioms, which are only warnings, are tried first. Two
// atomics that were not meant to be ordered have no cause.
std::optional<Cause> cause_of(const RacingPair& pair);

}  // namespace atomlab::sim
