// Runs PTX that is written out in a test, with no nvcc and no CUDA runtime.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/report.hpp"
#include "sim/simulator.hpp"
#include "support/causes.hpp"

namespace atomlab::test {

using Cells = std::vector<std::uint32_t>;

// A module whose one kernel, k, has this body. In it %cells points to the cells, %t is the thread's
// number across the grid, and %mine points to cell %t. %r0-15, %rd0-7 and %p0-7 are free. Each line
// of the body is reported as that line of "body.cu".
std::string module_with(const std::string& body);

struct Job {
  std::string body;
  unsigned blocks = 1;
  unsigned threads = 1;
  Cells cells = Cells(8);
  bool are_set = true;  // if not, the cells count as never written
};

struct Ran {
  sim::KernelEnd end;
  Cells cells;
  sim::Record record;
  std::vector<sim::Explained> findings;
};

// Throws what the simulator throws.
Ran run(const Job& job, const sim::Settings& settings);
std::vector<sim::Explained> races_in(const Job& job, const sim::Settings& settings = {});

// Throws, with all their messages, unless there is exactly one.
sim::Explained only(const std::vector<sim::Explained>& findings);

// Empty if the action throws nothing.
template <class Error, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

// With no race checks, and few enough steps that a mistake ends soon.
sim::Settings under(const std::string& schedule, std::uint64_t seed = 1);

}  // namespace atomlab::test
