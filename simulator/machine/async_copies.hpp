// cp.async, its bulk forms, st.async and red.async. A copy may touch its source and its target at
// any time from its issue to its wait. So it claims both when it is issued, to race with whoever
// still uses them, and moves its data only when its thread waits. A copy that reports to an
// mbarrier moves its data when it reports. CopiesInFlight checks the time between.
#pragma once

#include "machine/active.hpp"

namespace atomlab::sim {

// The copies to global memory arrive even if their threads exit first.
void finish_copies_at_exit(const Active& active, Mask leaving);

}  // namespace atomlab::sim
