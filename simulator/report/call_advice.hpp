#pragma once

#include "report/advice.hpp"

namespace atomlab::sim {

// For a finding about the arguments of one call of the runtime.
Advice advise_on_call(const Finding& finding);

}  // namespace atomlab::sim
