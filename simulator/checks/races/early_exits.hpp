// Finds two faults of barriers that open only because some threads have exited. Those threads went
// round the barrier and did not return. Or they had been filling shared slots, round after round,
// and the others go on to read what they wrote in an earlier one. Neither is a race.
#pragma once

#include <map>
#include <vector>

#include "checks/races/shadow.hpp"
#include "sim/record.hpp"

namespace atomlab::sim {

class EarlyExits {
 public:
  explicit EarlyExits(const Launch& launch) : launch_(&launch) {}

  // `last_barrier` is the time of the one before this.
  void on_barrier(const BarrierCompletion& completion, Clock::Time last_barrier);
  bool has_any(std::uint32_t block) const { return !left_.empty() && left_.contains(block); }
  void check_load(const Access& access, Shadow& shared, const Packing& packing,
                  Clock::Time last_barrier);
  void end_block(std::uint32_t block) { left_.erase(block); }
  std::vector<Finding> findings() const;

 private:
  const Launch* launch_;
  // By block and thread: the time of the last barrier that it came to, if it has missed one.
  std::map<std::uint32_t, std::vector<std::optional<Clock::Time>>> left_;
  std::map<std::pair<Pc, Pc>, Finding> found_;
  bool is_out_of_step_ = false;
};

}  // namespace atomlab::sim
