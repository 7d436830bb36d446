#include "harness/runner.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "harness/report.hpp"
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
const Outcome mistaken{.observed = {{"final", 1}}, .caveat = Caveat::logic_bug};
const Outcome impatient{.observed = {{"final", 1}}, .caveat = Caveat::gave_up};
const Outcome inexact{.observed = {{"final", 1}}, .caveat = Caveat::rounded};

nlohmann::json json_of(const VariantResult& result) {
  const Lesson lesson;
  const Report report{.lesson = &lesson, .results = {result}};
  return nlohmann::json::parse(to_json(report)).at("variants").at(0);
}

TEST(Runner, JsonGivesEachOfTheEightVerdicts) {
  for (const auto& [kind, outcome, verdict] : {std::tuple{Kind::correct, right, "pass"},
                                               {Kind::correct, mistaken, "logic-bug"},
                                               {Kind::correct, impatient, "gave-up"},
                                               {Kind::correct, inexact, "rounded"},
                                               {Kind::correct, unintended, "fail"},
                                               {Kind::correct, broken, "fail"},
                                               {Kind::racy, right, "bug-hidden"},
                                               {Kind::racy, inexact, "bug-hidden"},
                                               {Kind::racy, unintended, "bug-shown"},
                                               {Kind::racy, broken, "fail"}}) {
    const VariantResult result = run_scripted(kind, {outcome}, {});
    const nlohmann::json json = json_of(result);
    EXPECT_EQ(json.at("verdict"), verdict);
    EXPECT_EQ(json.at("histogram").at(0).at("verdict"), verdict);
    EXPECT_FALSE(json.contains("label"));
    EXPECT_EQ(result.failed(), json.at("verdict") == "fail");
  }
  const Variant variant{.gold = [](const auto&) { return Facts{}; }};
  EXPECT_EQ(json_of(predict_variant({}, variant, {}, "no GPU")).at("verdict"), "skipped");
}

TEST(Runner, TheFirstRunWithACaveatIsShownAndEachVerdictIsCounted) {
  const nlohmann::json json =
      json_of(run_scripted(Kind::correct, {right, impatient, mistaken, inexact}, {.repeat = 4}));
  EXPECT_EQ(json.at("verdict"), "gave-up");
  EXPECT_EQ(json.at("histogram").size(), 4U);
}

TEST(Runner, AnExploredOutcomeInJsonHasOnlyCasesWithItsVerdict) {
  VariantResult result = run_scripted(Kind::correct, {right}, {});
  const Trial gave_up{.verdict = Verdict::gave_up, .outcome = impatient};
  result.explored = Explored{.groups = {{result.trial, gave_up, result.trial}}};
  const nlohmann::json outcomes = json_of(result).at("exploration").at("outcomes");
  ASSERT_EQ(outcomes.size(), 2U);
  EXPECT_EQ(outcomes[0].at("verdict"), "pass");
  EXPECT_EQ(outcomes[0].at("cases").size(), 2U);
  EXPECT_EQ(outcomes[1].at("verdict"), "gave-up");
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
