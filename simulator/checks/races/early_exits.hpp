// Finds two faults, neither a race, at barriers that complete only because threads have exited. In
// one, those threads branched round the barrier rather than returning. In the other, they had been
// filling shared slots each round, and the remaining threads read what an earlier round left there.
#pragma once

#include <map>
#include <vector>

#include "checks/races/shadow.hpp"
#include "sim/record.hpp"

namespace atomlab::sim {

class EarlyExits {
 public:
  explicit EarlyExits(const Launch& launch) : launch_(&launch) {}

  // `last_barrier` is the time of the block's previous barrier.
  void on_barrier(const BarrierCompletion& completion, Clock::Time last_barrier);
  bool has_any(std::uint32_t block) const { return !left_.empty() && left_.contains(block); }
  void check_load(const Access& access, Shadow& shared, const Packing& packing,
                  Clock::Time last_barrier);
  void end_block(std::uint32_t block) { left_.erase(block); }
  std::vector<Finding> findings() const;

 private:
  const Launch* launch_;
  // By block and thread: if the thread has missed a barrier, the time of the last that it reached.
  std::map<std::uint32_t, std::vector<std::optional<Clock::Time>>> left_;
  std::map<std::pair<Pc, Pc>, Finding> found_;
  bool is_out_of_step_ = false;
};

}  // namespace atomlab::sim
