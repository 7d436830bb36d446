#include "harness/runner.hpp"

#include <gtest/gtest.h>

#include "sim/simulator.hpp"

namespace atomlab {
namespace {

// Runs a variant whose successive outcomes are scripted, the last one repeating.
VariantResult run_scripted(Kind kind, const std::vector<Outcome>& script, const Request& request) {
  sim::use_simulator(false);  // nothing is launched, so this only selects what a GPU run does
  static Variant variant;
  variant = {.name = "scripted",
             .kind = kind,
             .run = [&, next = std::size_t{0}](
                        const Run&) mutable { return script[std::min(next++, script.size() - 1)]; },
             .gold = [](const Run&) { return Facts{{"final", 1}}; },
             .larger = {{"blocks", 99}}};
  return run_variant(Lesson{}, variant, request);
}

const Outcome right{{{"final", 1}}};
const Outcome unintended{{{"final", 8}}, false};
const Outcome broken{{{"final", 1}}, true, {"a guarantee"}};

TEST(Runner, GivesEachVerdict) {
  EXPECT_EQ(run_scripted(Kind::correct, {right}, {}).trial.verdict, Verdict::pass);
  EXPECT_EQ(run_scripted(Kind::correct, {unintended}, {}).trial.verdict, Verdict::fail);
  EXPECT_EQ(run_scripted(Kind::correct, {broken}, {}).trial.verdict, Verdict::fail);
  EXPECT_EQ(run_scripted(Kind::racy, {right}, {}).trial.verdict, Verdict::bug_hidden);
  EXPECT_EQ(run_scripted(Kind::racy, {unintended}, {}).trial.verdict, Verdict::bug_shown);
  EXPECT_EQ(run_scripted(Kind::racy, {broken}, {}).trial.verdict, Verdict::fail);
}

TEST(Runner, OneBadRunInManyDecides) {
  const Trial trial = run_scripted(Kind::racy, {right, unintended, right}, {.repeat = 10}).trial;
  EXPECT_EQ(trial.verdict, Verdict::bug_shown);
  EXPECT_EQ(to_text(trial.outcome.observed), "final 8");
  ASSERT_EQ(trial.histogram.size(), 2U);
  EXPECT_EQ(trial.histogram[0].count, 9);
  EXPECT_EQ(trial.histogram[1].count, 1);
}

TEST(Runner, TriesAHiddenRaceAtALargerSizeUnlessTheUserChoseOne) {
  const VariantResult result = run_scripted(Kind::racy, {right, broken}, {});
  ASSERT_TRUE(result.larger);
  EXPECT_EQ(result.larger->numbers.at("blocks"), 99);
  EXPECT_TRUE(result.failed());
  EXPECT_FALSE(run_scripted(Kind::racy, {right}, {.numbers = {{"threads", 2}}}).larger);
}

TEST(Runner, TheUsersNumbersOverrideTheVariantsAndTheLessons) {
  const Lesson lesson{.threads = 4, .parameters = {{"a", 1, 0, 9}, {"b", 1, 0, 9}}};
  const Variant variant{.defaults = {{"a", 2}, {"b", 2}}};
  EXPECT_EQ(numbers_for(lesson, variant, {{"b", 3}}),
            (Numbers{{"a", 2}, {"b", 3}, {"blocks", 1}, {"threads", 4}}));
}

}  // namespace
}  // namespace atomlab
