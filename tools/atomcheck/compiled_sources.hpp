#pragma once

#include "sim/sources.hpp"

namespace atomlab::atomcheck {

class Build;

// The text of each of the user's files that a program's kernels came from, under the name that its
// PTX has and under the user's own. Taken as soon as the program is built, it decides what comments
// suppress and what reports quote, whatever happens to the files later.
sim::Sources read_compiled_sources(const Build& build);

}  // namespace atomlab::atomcheck
