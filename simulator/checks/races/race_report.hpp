#pragma once

#include <array>
#include <vector>

#include "checks/races/conflict.hpp"
#include "checks/recent_accesses.hpp"

namespace atomlab::sim {

// All the races between two places in the code, with one of them as the example.
struct Race {
  struct Side {
    Pc place = 0;
    ThreadId thread;
    Pc pc = place;  // the unrolled copy of the place that ran
    std::optional<std::set<Pc>> reads_before;
    bool holds_lock = false;
  };
  std::array<Side, 2> sides;  // the earlier first
  Cell cell;
  bool same_value = false;  // both are stores, of one value
  std::uint64_t count = 0;
  Apart farthest = Apart::in_warp;  // of all the racing pairs of threads
  bool lacks_only_acquire = false;  // a fence before the later load would order every pair
  bool is_traced = false;           // RecentAccesses still held all between the two sides
  bool passes_claim = false;        // one thread saw the other's claim, and went on
  std::optional<Link> link;
};

// Fills in what the threads did, for a race of which `later` is the second side.
void trace_race(Race& race, const LaneAccess& later, RecentAccesses& recent,
                const Program& program);

// Gives each race its cause, and leaves out the races that are not worth reporting.
std::vector<Finding> explain_races(const Launch& launch, const std::vector<Race>& races);

}  // namespace atomlab::sim
