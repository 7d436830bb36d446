// Finds the results that a kernel should have written and did not, as when its grid is too small.
//
// An allocation often has room to spare, as does a list that is filled by tickets or by a scan. So
// a gap counts only if thread indices, and no data, decide where and whether each store is made.
#pragma once

#include <optional>

#include "checks/undefined/written.hpp"

namespace atomlab::sim {

// Whether data may decide where the kernel stores. Unwritten memory may then be an empty list.
bool may_fill_a_list(const Program& program, const Function& kernel);

bool may_lack_results(WrittenBytes& written);

// Checks bytes that the host is given. The finding counts numbers if it can, and else bytes.
std::optional<Finding> find_unwritten_results(WrittenBytes& written, const Region& region,
                                              std::size_t offset, std::size_t size);

// A quick test of one byte, which is false for padding.
bool may_be_unwritten_result(const WrittenBytes& written, const Region& region, std::size_t offset);

}  // namespace atomlab::sim
