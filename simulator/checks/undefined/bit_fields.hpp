// Tells a load that only serves to set a bit-field from a load whose value is wanted.
#pragma once

#include "ptx/program.hpp"

namespace atomlab::sim {

// Whether the function replaces some fixed bits of what this load gives, and stores the word back
// in its place. The other bits may be padding, or fields that are set later.
bool loads_to_set_a_field(const Program& program, Pc load);

}  // namespace atomlab::sim
