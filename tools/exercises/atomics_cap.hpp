// Did a program keep to its exercise's cap on global atomics, and which lines made them?
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "exercises/catalogue.hpp"
#include "sim/record.hpp"

namespace atomlab::exercises {

struct AtomicsOnLine {
  std::string file;
  int line = 0;
  std::uint64_t count = 0;
};

// Says by how much the program went over the cap, or returns "".
std::string over_the_cap(const AtomicsCap& cap, const sim::Counts& counts, std::size_t items);

// The busiest line comes first.
std::vector<AtomicsOnLine> global_atomics_by_line(const std::vector<sim::TraceStep>& trace);

}  // namespace atomlab::exercises
