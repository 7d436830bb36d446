// The uses of an mbarrier that PTX leaves undefined.
#pragma once

#include "machine/events.hpp"
#include "sim/record.hpp"

namespace atomlab::sim {

// Reports the first lane at fault. The finding's value is the mbarrier as that lane found it.
std::optional<Finding> find_mbarrier_misuse(const Launch& launch, const Access& access);

}  // namespace atomlab::sim
