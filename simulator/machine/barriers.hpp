// Block barriers, and the warp collectives: __syncwarp, vote, shuffle and their kin. Lanes wait at
// these until all the others that they name have arrived or exited.
#pragma once

#include "machine/active.hpp"

namespace atomlab::sim {

// Releases the threads that were waiting only for the active lanes, which have just exited.
void stop_waiting_for_exited(const Active& active);

}  // namespace atomlab::sim
