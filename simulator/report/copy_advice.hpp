#pragma once

#include "report/advice.hpp"

namespace atomlab::sim {

// For a finding about an asynchronous copy within a kernel, or about an mbarrier.
Advice advise_on_copies(const Finding& finding);

}  // namespace atomlab::sim
