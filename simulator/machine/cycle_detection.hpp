// Finds threads that come back to the very same state while memory stands still, as one that probes
// a full table does. Those go round for ever unless memory changes, so they are set aside until it
// does. This is Brent's method: a lane's state is marked, compared at each backward jump, and
// marked afresh whenever the count of jumps doubles.
#pragma once

#include "machine/state.hpp"

namespace atomlab::sim {

inline constexpr Word first_checkpoint = 256;

// For when the warp has taken in something that is neither in its state nor in memory.
inline void restart_cycle_search(Warp& warp) { warp.cycle_search.count = 0; }

void find_cycling_lanes(const Program& program, Warp& warp, Mask lanes, Word writes);

// The lanes have just jumped backwards.
inline void count_back_edge(const Program& program, Warp& warp, Mask lanes, Word writes) {
  if (++warp.cycle_search.count >= first_checkpoint)
    find_cycling_lanes(program, warp, lanes, writes);
}

}  // namespace atomlab::sim
