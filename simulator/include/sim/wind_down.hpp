#pragma once

#include <csignal>

namespace atomlab::sim {

// atomcheck sends this to ask the simulator to save its record and end the program. It is one that
// the program is unlikely to handle or ignore, as it may SIGINT.
inline int wind_down_signal() { return SIGRTMIN + 11; }

}  // namespace atomlab::sim
