// What spin_wait's kernels are given, and the host code that allocates it and launches them.
#pragma once

#include "gold.hpp"
#include "harness/harness.hpp"

struct Job {
  int* counters;  // one for each block
  int* seen;      // what each reader held when it stopped, capped at the goal
  int goal;
  int max_tries;
};

namespace atomlab {

// The GPU memory for one launch, and the Job that points to it.
struct Buffers {
  const Run& run;
  DeviceBuffer<int> counters{"counters", std::vector(run.blocks, 0)};
  DeviceBuffer<int> seen{"seen", run.total_threads()};
  Job job{counters, seen, run.get("goal"), run.get("max-tries")};

  gold::Results results() const {
    finish_launch();
    return {counters.to_host(), seen.to_host()};
  }
};

// Allocates, launches the kernel that it is given, and copies the results back.
inline gold::Results launch(void (*kernel)(Job), const Run& run) {
  const Buffers gpu{run};
  kernel<<<run.blocks, run.threads>>>(gpu.job);
  return gpu.results();
}

}  // namespace atomlab
