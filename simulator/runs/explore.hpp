#pragma once

#include <functional>

#include "machine/machine.hpp"
#include "sim/record.hpp"

namespace atomlab::sim {

// How a machine that has stopped came to its end.
KernelEnd end_of(const Machine& machine, std::optional<Fault::Kind> fault);

struct Observers {
  // The listeners hear of every turn, and are taken back with the search, but never hear of an end.
  std::vector<Listener*> listeners;
  // `so_far` gives the schedule that has led to the turn.
  std::function<void(const std::function<Schedule()>& so_far)> after_turn;
  // Called now and then, with how many states have been seen, and how many may be.
  std::function<void(std::uint64_t seen, std::uint64_t most)> on_states;
  bool wants_graph = false;
};

// Finds each outcome that some interleaving of a launch's threads reaches, with any stale reads
// that the launch allows, and leaves `memory` as it was. With `max_states` 0, the budget is chosen
// to take seconds.
Exploration explore(const Launch& launch, Memory& memory, std::uint64_t max_states,
                    const Observers& observers);

}  // namespace atomlab::sim
