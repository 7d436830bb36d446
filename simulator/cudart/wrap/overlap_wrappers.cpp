// The wrappers of the calls that let two items of work overlap. The linker leaves this file out of
// a program that has none of them, and such a program's use of device memory need not be recorded.

#include "cudart/wrap/wrap.hpp"

namespace atomlab::sim {

extern "C" const bool atomlab_links_overlap_calls = true;

#include "runtime_overlap_wrappers.inc"

}  // namespace atomlab::sim
