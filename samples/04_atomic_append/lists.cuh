// What atomic_append's kernels are given, and the host code that allocates it and launches them.
#pragma once

#include "gold.hpp"
#include "harness/harness.hpp"

struct Lists {
  unsigned* items[3];  // the three lists
  unsigned* counts;    // how many items have been offered to each
  unsigned* copies;    // the counts as the kernel reports them
  unsigned capacity;   // slots in each list
  unsigned kinds;      // item i belongs in list i % kinds
};

namespace atomlab {

// The GPU memory for one launch, and the Lists that points to it.
struct Buffers {
  const Run& run;
  unsigned first_count = 0;
  DeviceBuffer<unsigned> a{"list_a", gold::slots(run)};
  DeviceBuffer<unsigned> b{"list_b", gold::slots(run)};
  DeviceBuffer<unsigned> c{"list_c", gold::slots(run)};
  DeviceBuffer<unsigned> counts{"counts", std::vector(3, first_count)};
  DeviceBuffer<unsigned> copies{"copies", std::vector(3, 0U)};
  Lists lists{{a, b, c}, counts, copies, gold::capacity(run), gold::kinds(run)};

  Outcome judge(gold::Checks checks) const {
    finish_launch();
    return gold::judge(run, checks, {a.to_host(), b.to_host(), c.to_host()}, counts.to_host(),
                       copies.to_host());
  }
};

// Zeroes the counts, launches the kernel that it is given, and judges the results.
inline Outcome launch(void (*kernel)(Lists), const Run& run, gold::Checks checks) {
  const Buffers gpu{run};
  kernel<<<run.blocks, run.threads>>>(gpu.lists);
  return gpu.judge(checks);
}

}  // namespace atomlab
