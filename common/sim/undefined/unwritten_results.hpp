// Finds the results that a kernel should have written and did not, as when its grid is too small.
//
// An allocation often has room to spare, as a list does that is filled by tickets or by a scan. So
// a gap counts only if the threads' numbers, and no data, decide where and whether each store is
// made.
#pragma once

#include <optional>

#include "sim/undefined/written.hpp"

namespace atomlab::sim {

// For bytes that are being copied to the host. The finding's count is that of the values.
std::optional<Finding> find_unwritten_results(WrittenBytes& written, const Region& region,
                                              std::size_t offset, std::size_t size);

}  // namespace atomlab::sim
