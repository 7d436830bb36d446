#pragma once

#include "report/advice.hpp"

namespace atomlab::sim {

// For a finding of the kind `uninitialized`.
Advice advise_on_undefined_values(const Finding& finding);

}  // namespace atomlab::sim
