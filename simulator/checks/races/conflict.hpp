// Whether two accesses to the same bytes are a race if nothing orders them.
#pragma once

#include "ptx/instruction.hpp"

namespace atomlab::sim {

inline bool is_atomic(const Instruction& i) { return i.order != Order::plain && !i.is_volatile; }

// libcu++ widens an 8- or 16-bit atomic to a load or a CAS of the word around it.
inline bool is_widened(const Instruction& wide, const Instruction& narrow) {
  return narrow.type.bytes() < wide.type.bytes() && wide.type.bytes() <= 4 &&
         (wide.op == Op::load || (wide.mode == Mode::cas && narrow.op != Op::atomic));
}

// Atomics protect one another only if they cover the same bytes. A packed pair counts as two.
inline bool have_one_size(const Instruction& a, const Instruction& b) {
  return a.type.bytes() == b.type.bytes() || a.type.bits == b.type.bits || is_widened(a, b) ||
         is_widened(b, a);
}

// One atomic serves as a store, the other as a load. They never race, but may need to be ordered.
inline bool pass_data(const Instruction& a, const Instruction& b) {
  return a.stands_for != StandsFor::nothing && b.stands_for != StandsFor::nothing &&
         a.stands_for != b.stands_for;
}

enum class Conflict { never, across_clusters, across_blocks, always };

inline Conflict conflict_between(const Instruction& a, const Instruction& b) {
  if (!a.writes_memory() && !b.writes_memory()) return Conflict::never;
  if (!is_atomic(a) || !is_atomic(b)) return Conflict::always;
  if (!have_one_size(a, b)) return Conflict::always;
  if (a.on_mbarrier && b.on_mbarrier)
    return Conflict::never;  // their scopes say only what they order
  const Scope narrower = a.scope < b.scope ? a.scope : b.scope;
  if (narrower == Scope::cluster) return Conflict::across_clusters;
  return narrower == Scope::block ? Conflict::across_blocks : Conflict::never;
}

}  // namespace atomlab::sim
