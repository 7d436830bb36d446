// The program's calls of the C library that the simulator must know of.
#pragma once

#include "ptx/instruction.hpp"

namespace atomlab::sim {

// How often the program has slept, on any thread.
Word sleeps_of_host();

}  // namespace atomlab::sim
