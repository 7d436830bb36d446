// Checks a list that threads appended to in an unspecified order.
#pragma once

#include <cstddef>
#include <vector>

#include "gold/outcome.hpp"
#include "gold/poison.hpp"

namespace atomlab::gold {

// `slots` is the whole array, poisoned before the kernel ran, with any spare slots after the first
// `capacity`. It must begin with as many of the `offered` items as fit, each used once, and be
// untouched after them.
Problem check_append(const std::vector<unsigned>& offered, const std::vector<unsigned>& slots,
                     std::size_t capacity);

// The same for a list whose count races. Slots may then be lost or reused, but what is in one must
// have been offered, and the spare slots must be untouched.
Problem check_racy_append(std::vector<unsigned> offered, const std::vector<unsigned>& slots,
                          std::size_t capacity);

}  // namespace atomlab::gold
