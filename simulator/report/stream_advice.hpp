#pragma once

#include "report/advice.hpp"

namespace atomlab::sim {

// For a finding whose sites are parties: kernels on streams, calls of the runtime, and the host.
Advice advise_on_streams(const Finding& finding);

}  // namespace atomlab::sim
