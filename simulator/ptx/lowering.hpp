// mbarrier and the asynchronous copies, spelled with the loads, stores and atomics that they amount
// to. So every analysis follows them with no case of its own.
#pragma once

#include "ptx/symbols.hpp"

namespace atomlab::sim {

bool needs_lowering(std::string_view name);
// `written` has its name and its operands, with each address's offset added. The result is empty
// for a form that is not supported.
std::vector<Instruction> lower(Instruction written, Symbols& symbols);

}  // namespace atomlab::sim
