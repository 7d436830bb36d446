#pragma once

#include "cudart/device.hpp"

namespace atomlab::sim {

// Starts a thread that gives waiting work its turns while the host makes no calls.
void keep_work_moving(Device& device);

}  // namespace atomlab::sim
