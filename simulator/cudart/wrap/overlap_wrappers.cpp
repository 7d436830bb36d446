// The wrappers of the calls that let two items of work overlap. The linker leaves this file out of
// a program that has none of them, and such a program's use of device memory need not be recorded.

#include "cudart/wrap/wrap.hpp"

namespace atomlab::sim {

[[gnu::constructor(101)]] static void announce_overlap() { atomlab::sim::expect_overlap(); }

#include "runtime_overlap_wrappers.inc"

}  // namespace atomlab::sim
