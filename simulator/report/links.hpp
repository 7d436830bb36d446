// Says what an atomic that was meant to order two accesses lacks, and why a read could be stale.
#pragma once

#include <string>

#include "sim/record.hpp"

namespace atomlab::sim {

std::string what_is_lacking(const Link& link);
std::string how_to_mend(const Link& link);
std::string why_stale(const TraceStep& step);

}  // namespace atomlab::sim
