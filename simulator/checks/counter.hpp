#pragma once

#include "machine/active.hpp"
#include "sim/record.hpp"

namespace atomlab::sim {

class Counter : public Listener {
 public:
  void on_launch(const Launch& launch) override {
    ++counts.launches;
    counts.threads += launch.grid.count() * launch.block.count();
  }
  void on_access(const Access& access) override {
    const int lanes = std::popcount(access.lanes.mask);
    counts.accesses += lanes;
    if (access.active->instruction->op != Op::atomic || access.element > 0) return;
    const bool shared =
        access.region(first_lane(access.lanes.mask)).written_space() == Space::shared;
    (shared ? counts.shared_atomics : counts.global_atomics) += lanes;
  }

  Counts counts;
};

}  // namespace atomlab::sim
