// Finds threads that return to the very same state while memory stands still, as when probing a
// full table. Such a thread loops for ever unless memory changes, so it is set aside until then.
// This is Brent's algorithm: a lane's state is saved at a checkpoint, compared at each back edge,
// and saved afresh whenever the count of back edges doubles.
#pragma once

#include "machine/state.hpp"

namespace atomlab::sim {

inline constexpr Word first_checkpoint = 256;

// Call when the warp takes an input from outside its state and memory: the clock, or a stale value.
inline void restart_cycle_search(Warp& warp) { warp.cycle_search.count = 0; }

void find_cycling_lanes(const Program& program, Warp& warp, Mask lanes, Word writes);

// Call when the lanes have just jumped backwards.
inline void count_back_edge(const Program& program, Warp& warp, Mask lanes, Word writes) {
  if (++warp.cycle_search.count >= first_checkpoint)
    find_cycling_lanes(program, warp, lanes, writes);
}

}  // namespace atomlab::sim
