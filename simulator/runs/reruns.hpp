// Runs small launches again under other schedules, within one budget for the whole program. The
// budget counts the cost of side_run.hpp and never time, so that a check can be repeated exactly.
#pragma once

#include <map>

#include "runs/side_run.hpp"

namespace atomlab::sim {

class Reruns {
 public:
  // What may be spent on this launch: 0 if it is plainly too large. Ask once for each launch.
  Word allowance(const LaunchStart& start);
  // Whether a launch whose own run has cost this much may still be rerun.
  static bool affords(Word allowance, Word own_cost) { return 2 * own_cost <= allowance; }
  // Returns the findings, each with its replay.
  std::vector<Finding> run(const LaunchStart& start, std::int64_t launch_number, Word allowance,
                           Word own_cost);

  const RerunCounts& counts() const { return counts_; }

 private:
  std::map<const Function*, Word> launches_;
  Word spent_ = 0;
  RerunCounts counts_;
};

}  // namespace atomlab::sim
