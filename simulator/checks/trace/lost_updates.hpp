// Finds the writes of a trace that were lost.
#pragma once

#include "sim/record.hpp"

namespace atomlab::sim {

// Each write to a cell builds on an earlier one: a racing store on the write that its thread had
// loaded, and any other write on the one just before it. Going back in that way from the last write
// gives the survivors. This sets `is_lost` on the rest.
void mark_lost_updates(std::vector<TraceStep>& trace, const std::vector<Finding>& findings);

}  // namespace atomlab::sim
