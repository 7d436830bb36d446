// Linked with a lesson in place of the command line: runs each of its variants over launch shapes
// and over the edges of its parameters' ranges.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "harness/runner.hpp"
#include "support/gpu.hpp"

namespace atomlab {
namespace {

const Lesson* lesson_under_test = nullptr;

// Numbers whose cost multiplies with the size of the launch are turned down for the sweeps.
Numbers lightened(Numbers numbers) {
  const Numbers light{{"goal", 3}, {"max-tries", 200}, {"each", 1}, {"tiles", 1}};
  for (const Parameter& parameter : lesson_under_test->parameters) {
    if (light.contains(parameter.name)) numbers.emplace(parameter.name, light.at(parameter.name));
  }
  return numbers;
}

void expect_gold_agrees(const Variant& variant, const Numbers& numbers,
                        const sim::Schedule& schedule) {
  SCOPED_TRACE(variant.name + " " + testing::PrintToString(numbers) + " " +
               sim::flags_of(schedule));
  const Request request{.numbers = numbers, .simulator = {schedule}, .schedule_given = true};
  const Trial trial = run_variant(*lesson_under_test, variant, request).trial;
  if (trial.verdict == Verdict::skipped) {
    EXPECT_FALSE(trial.skip_reason.empty());
    return;
  }
  EXPECT_EQ(trial.outcome.violations, std::vector<std::string>{});
  if (variant.kind == Kind::racy) {
    EXPECT_TRUE(trial.verdict == Verdict::bug_shown || trial.verdict == Verdict::bug_hidden);
  } else {
    EXPECT_TRUE(is_accepted(trial.verdict)) << to_text(trial.verdict);
    for (const sim::Explained& finding : trial.findings) ADD_FAILURE() << finding.message;
    EXPECT_EQ(trial.outcome.observed.at(0).name, "final");
    EXPECT_NE(trial.outcome.observed[0].label, "") << "name the quantity with main_fact";
    EXPECT_EQ(trial.outcome.wanted.empty(),
              trial.outcome.caveat == Caveat::none || trial.outcome.caveat == Caveat::gave_up);
    if (trial.gold.at(0).name == "final") {
      EXPECT_EQ(to_text(trial.outcome.observed[0]), to_text(trial.gold[0]));
    }
  }
}

void sweep(const Numbers& numbers) {
  static std::uint64_t seed = 0;
  std::vector<sim::Schedule> schedules{{}};
  if (simulated())
    schedules.insert(schedules.end(), {{sim::Schedule::serial}, {sim::Schedule::random, ++seed}});
  if (simulated() && Run(numbers_for(*lesson_under_test, {}, numbers)).total_threads() <= 1000)
    schedules.push_back(
        {seed % 2 == 0 ? sim::Schedule::random : sim::Schedule::reversed, seed, true});
  if (simulated() && lesson_under_test->name == "streams")
    schedules.push_back({sim::Schedule::late});
  for (const Variant& variant : lesson_under_test->variants) {
    for (const sim::Schedule& schedule : schedules) expect_gold_agrees(variant, numbers, schedule);
  }
}

// Every combination of each parameter's ends, their neighbours, -1, 0 and its default.
std::vector<Numbers> edge_values(const Numbers& shape) {
  std::vector<Numbers> combinations{shape};
  for (const Parameter& p : lesson_under_test->parameters) {
    std::vector<Numbers> extended;
    for (const auto value :
         std::set<std::int64_t>{p.min, p.min + 1, -1, 0, p.value, p.max - 1, p.max}) {
      if (value < p.min || value > p.max) continue;
      for (Numbers numbers : combinations) {
        numbers[p.name] = value;
        extended.push_back(numbers);
      }
    }
    combinations = extended;
  }
  return combinations;
}

TEST(Sweep, OwnSizes) { sweep({}); }

TEST(Sweep, OnTheSimulatorEveryRacyVariantGetsAFinding) {
  for (const Variant& variant : lesson_under_test->variants) {
    const Trial trial = run_variant(*lesson_under_test, variant, {}).trial;
    const bool only_order_is_wrong = lesson_under_test->name == "scan" && variant.name == "append";
    EXPECT_EQ(!trial.findings.empty(),
              simulated() && variant.kind == Kind::racy && !only_order_is_wrong)
        << variant.name;
    for (const sim::Explained& finding : trial.findings)
      EXPECT_EQ(finding.lesson, lesson_under_test->name) << variant.name;
  }
}

TEST(Sweep, OneVariantIsTheFixThatTheTourShows) {
  EXPECT_EQ(std::ranges::count(lesson_under_test->variants, true, &Variant::is_fix), 1);
}

TEST(Sweep, LaunchShapes) {
  for (const int threads : {1, 4, 5, 31, 32, 33, 500}) {
    sweep(lightened({{"blocks", 1}, {"threads", threads}}));
  }
  sweep(lightened({{"blocks", 3}, {"threads", 33}}));
  sweep(lightened({{"blocks", 64}, {"threads", 256}}));
}

TEST(Sweep, EdgeValues) {
  for (const Numbers& numbers : edge_values({{"blocks", 1}, {"threads", 7}})) sweep(numbers);
}

// The simulator's other schedules are far slower, and get an eighth of the threads.
TEST(Sweep, MillionThreads) {
  for (const Variant& variant : lesson_under_test->variants)
    expect_gold_agrees(variant, lightened({{"blocks", 4096}, {"threads", 256}}), {});
  sweep(lightened({{"blocks", 512}, {"threads", 256}}));
}

}  // namespace

int run_lesson(const Lesson& lesson, int argc, char** argv) {
  lesson_under_test = &lesson;
  return test::run_device_tests(argc, argv);
}

}  // namespace atomlab
