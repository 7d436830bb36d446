// Every function that the runtime exports is wrapped, so that none can slip past the simulator. The
// rest are in overlap_wrappers.cpp and special_wrappers.cpp.

#include "cudart/wrap/wrap.hpp"

namespace atomlab::sim {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include "runtime_wrappers.inc"
#pragma GCC diagnostic pop

}  // namespace atomlab::sim
