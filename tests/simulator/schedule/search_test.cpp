// The order in which schedules are tried. People store the numbers of reruns, so it must not
// change.

#include <gtest/gtest.h>

#include "sim/report.hpp"
#include "sim/search.hpp"

namespace atomlab::test {
namespace {

std::vector<std::string> schedules_tried(const sim::Search::Plan& plan) {
  std::vector<std::string> names;
  sim::Search search(plan);
  while (const std::optional<sim::Schedule> schedule = search.next()) {
    EXPECT_EQ(sim::flags_of(search.numbered(search.number())), sim::flags_of(*schedule));
    names.push_back(schedule->name() +
                    (schedule->uses_seed() ? std::to_string(schedule->seed) : ""));
    search.spend(10);
  }
  return names;
}

TEST(Search, TriesTheSimpleSchedulesFirst) {
  using Names = std::vector<std::string>;
  EXPECT_EQ(schedules_tried({.weak = true, .most = 4}),
            (Names{"reversed1", "random1", "priority1", "random2"}));
  EXPECT_EQ(schedules_tried({.simple = 3, .most = 4}),
            (Names{"serial", "random1", "random2", "reversed"}));
  EXPECT_EQ(schedules_tried({.weak = true, .simple = 2, .most = 3}),
            (Names{"lockstep1", "lockstep2", "reversed1"}));
}

TEST(Search, EndsWithItsBudgetButNotBeforeReversed) {
  using Names = std::vector<std::string>;
  EXPECT_EQ(schedules_tried({.budget = 10}), (Names{"reversed", "random1"}));
  EXPECT_EQ(schedules_tried({.simple = 9, .budget = 10}), (Names{"serial", "random1", "reversed"}));
}

}  // namespace
}  // namespace atomlab::test
