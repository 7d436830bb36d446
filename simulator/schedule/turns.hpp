// Exploring and replaying go by turns, with every block resident. In its turn one thread makes one
// access to shared data; then all threads run on until each is about to make another. What they do
// in between touches nothing shared, so its order cannot matter. Under weak memory the order of
// fence.sc does, so each fence.sc is a turn too.
#pragma once

#include <vector>

#include "machine/machine.hpp"
#include "sim/settings.hpp"

namespace atomlab::sim {

inline constexpr Word max_threads_in_turns = 64;

void begin_turns(Machine& machine);
// A turn for each thread that can go next, reading the newest value.
std::vector<Turn> next_turns(Machine& machine);
// Sets `offered` to how many older values the turn's read could return, even if the turn throws.
void take_turn(Machine& machine, const Turn& turn, unsigned& offered);
// Runs on until no thread stands at a fence.
void run_fences(Machine& machine);

}  // namespace atomlab::sim
