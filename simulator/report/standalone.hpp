// For a program that knows nothing of the simulator: one run by atomcheck, or a user's test.
#pragma once

#include "cudart/device.hpp"

namespace atomlab::sim {

// Chooses the back end from the environment, and arranges for the findings to be reported.
void start_standalone(Device& device);

// Before main(), so that the processes which it starts can tell that they are not the first.
void note_first_process();

}  // namespace atomlab::sim
