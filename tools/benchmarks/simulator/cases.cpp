#include <algorithm>

#include "bench.hpp"
#include "workloads/workloads.hpp"

namespace atomlab::bench {

unsigned Case::threads() const {
  if (workload == "grid_sync") return blocks * ring_block_size;
  const unsigned side = tiles_on_a_side(blocks);
  return (workload == "matmul" || workload == "stencil" ? side * side : blocks) * block_size;
}

std::vector<Case> cases_for(unsigned blocks) {
  const auto scaled = [=](unsigned at_4096) { return std::max(1U, at_4096 * blocks / 4096); };
  std::vector<Case> cases{
      {.workload = "histogram", .blocks = 1, .check = false, .with_oclgrind = true},  // start-up
      {.workload = "histogram", .blocks = blocks, .check = false, .with_oclgrind = true},
      {.workload = "histogram", .blocks = blocks, .with_oclgrind = true, .versus = Case::unchecked},
      {.workload = "histogram", .blocks = 10 * blocks, .versus = Case::a_tenth_the_size}};
  for (const auto& [workload, size] : {std::pair{"last_block", blocks},
                                       {"ordered_add", scaled(1000)},
                                       {"locks", scaled(100)},
                                       {"grid_sync", std::min(scaled(64), 64U)}}) {  // 640 fit
    cases.push_back({.workload = workload, .blocks = size});
    cases.push_back({.workload = workload, .blocks = 10 * size, .versus = Case::a_tenth_the_size});
  }
  for (const auto& [workload, size] : {std::pair{"stream", blocks},
                                       {"matmul", scaled(256)},
                                       {"shared_histogram", scaled(1024)},
                                       {"bitonic_sort", scaled(512)},
                                       {"stencil", blocks}}) {
    cases.push_back({.workload = workload, .blocks = size, .in_mean = true});
  }
  return cases;
}

}  // namespace atomlab::bench
