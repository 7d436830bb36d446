#pragma once

#include "ptx/program.hpp"

namespace atomlab::sim {

// PTX names a new register for nearly every value, and a warp that kept them all would not stay in
// the host's cache. This pass gives registers that are never live together the same row. From then
// on Program::live and the wait loops speak of rows.
void assign_rows(Program& program, Function& function);

}  // namespace atomlab::sim
