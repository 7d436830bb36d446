// Which bits of a computation's results are undefined, given those of its inputs.
#pragma once

#include <array>
#include <vector>

#include "checks/undefined/known_bits.hpp"
#include "checks/undefined/written.hpp"
#include "machine/active.hpp"

namespace atomlab::sim {

using UndefinedRow = std::array<Undefined, warp_size>;

// `inputs` has a row for each input of the active instruction, which has not run yet. Returns a row
// for each output, valid only in `lanes`.
std::vector<UndefinedRow> propagate(const Active& active, Mask lanes,
                                    const std::vector<UndefinedRow>& inputs);

// The undefined bits that an atomic leaves in its cell, if it combines the cell with one operand.
Word undefined_after_atomic(const Instruction& i, KnownBits cell, KnownBits operand);

}  // namespace atomlab::sim
