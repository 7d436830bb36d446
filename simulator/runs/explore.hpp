#pragma once

#include <functional>

#include "machine/events.hpp"
#include "sim/record.hpp"

namespace atomlab::sim {

struct Observers {
  // They hear of every turn, and are taken back with the search. They never hear of a launch's end.
  std::vector<Listener*> listeners;
  // Is given the means to ask for the schedule that has led there.
  std::function<void(const std::function<Schedule()>& so_far)> after_turn;
  // Is told now and then how many states have been seen, and how many may be.
  std::function<void(std::uint64_t seen, std::uint64_t most)> on_states;
  bool wants_graph = false;
};

// Finds each outcome that some interleaving of a launch's threads reaches, with any stale reads
// that the launch allows, and leaves `memory` as it was. With `max_states` 0, the budget is chosen
// to take seconds.
Exploration explore(const Launch& launch, Memory& memory, std::uint64_t max_states,
                    const Observers& observers);

}  // namespace atomlab::sim
