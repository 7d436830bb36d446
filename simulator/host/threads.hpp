// Tells the program's threads and sleeps from the simulator's own.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

#include "sim/export.hpp"

namespace atomlab::sim {

// Whether the program has more than one thread.
bool has_other_threads();

// Runs the job on a thread that does not count as the program's.
void start_own_thread(std::function<void()> job);

// A sleep that does not count as the program's.
void pause_for(std::chrono::microseconds time);

ATOMLAB_EXPORT void note_sleep();
std::uint64_t sleeps_of_program();  // on any thread

}  // namespace atomlab::sim
