// The one search for a schedule that shows a bug. Lessons, reruns and the judge all use it.
#pragma once

#include <optional>

#include "sim/export.hpp"
#include "sim/settings.hpp"

namespace atomlab::sim {

// The schedules come in a fixed order. Those that a learner can follow are first: lockstep with
// stale reads, or else serial and random ones. Then come reversed, and random and priority in turn.
class ATOMLAB_EXPORT Search {
 public:
  struct Plan {
    bool weak = false;
    std::int64_t simple = 0;  // how many schedules are of the first sort
    std::int64_t most = INT64_MAX;
    std::uint64_t budget = UINT64_MAX;  // in any unit but time, so that a search repeats exactly
  };

  explicit Search(const Plan& plan) : plan_(plan) {}

  // Nothing once the plan is used up. The reversed schedule is tried whatever has been spent.
  std::optional<Schedule> next();
  void spend(std::uint64_t cost) { spent_ += cost; }

  Schedule numbered(std::int64_t number) const;    // counted from 1
  std::int64_t number() const { return number_; }  // of the last that next() gave
  std::uint64_t spent() const { return spent_; }

 private:
  Plan plan_;
  std::int64_t number_ = 0;
  std::uint64_t spent_ = 0;
};

}  // namespace atomlab::sim
