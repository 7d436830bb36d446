// The simulator as a learner meets it: through the lessons' command lines.

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "support/command.hpp"
#include "support/files.hpp"

namespace atomlab::test {
namespace {

using Json = nlohmann::json;

Json variants_of(const std::string& lesson, const std::string& flags = "") {
  const Finished finished = run_without_gpu(lesson, flags + " --json -");
  EXPECT_EQ(finished.exit_code, 0) << lesson << " " << flags << ": " << finished.err;
  const Json report = Json::parse(finished.out);
  EXPECT_EQ(report.at("backend"), "sim");
  return report.at("variants");
}

// `flags` begin with the variant's name.
Json variant(const std::string& lesson, const std::string& flags) {
  return variants_of(lesson, "--variant " + flags).at(0);
}

Json column(const Json& rows, const char* key) {
  Json values = Json::array();
  for (const Json& row : rows) values.push_back(row.at(key));
  return values;
}

std::string source_line(const Json& site) {
  const std::filesystem::path build = ATOMLAB_BINARY_DIR;  // ccache can make the path relative
  std::istringstream source(support::read_file(build / site.at("file").get<std::string>()));
  std::string line;
  for (int n = 0; n < site.at("line"); ++n) std::getline(source, line);
  return line;
}

TEST(SimulatedLessons, EachLessonOfTheTourExitsZeroAndSaysThatItIsSimulated) {
  for (const std::string& lesson : lesson_names()) {
    const Finished finished = run_without_gpu(lesson, "");
    EXPECT_EQ(finished.exit_code, 0) << lesson << finished.err;
    EXPECT_TRUE(finished.out.starts_with("Backend: simulator, not a GPU")) << finished.out;
  }
}

TEST(SimulatedLessons, LockstepGivesTheForumsResults) {
  const auto observed = [](const char* lesson, const std::string& name) {
    return variant(lesson, name + " --schedule lockstep").at("observed");
  };
  EXPECT_EQ(observed("inc_rollover", "forum").at("read"), Json({1, 1, 1, 1}));
  EXPECT_EQ(observed("inc_rollover", "five_threads").at("final"), 0);
  EXPECT_EQ(observed("add_sub_warp", "one_warp").at("final"), 320);
  EXPECT_EQ(observed("add_sub_warp", "one_warp").at("sub"), -320);
  EXPECT_LT(observed("spin_wait", "forum").at("lowest_seen"), 1000);
  EXPECT_LT(observed("atomic_append", "forum").at("final"), 500);
  EXPECT_EQ(observed("racy_divide", "forum").at("results"), Json({8, 8, 8, 8}));
}

TEST(SimulatedLessons, EveryRacyVariantShowsItsBugUnderTheScheduleThatItNames) {
  // No interleaving makes the answers of these wrong.
  const std::set<std::string> needs_weak_memory{"relaxed", "block_scope", "last_block_one_fence",
                                                "litmus", "relaxed_lock"};
  const std::set<std::string> accepted{"pass", "logic-bug", "gave-up", "rounded"};
  for (const std::string& lesson : lesson_names()) {
    for (const Json& result : variants_of(lesson)) {
      const std::string name = result.at("name");
      SCOPED_TRACE(testing::Message() << lesson << " " << name);
      EXPECT_FALSE(result.contains("larger"));
      if (result.at("racy") == false) {
        EXPECT_TRUE(accepted.contains(result.at("verdict"))) << result.at("verdict");
      } else if (name == "volatile_read" || name == "absent_lanes") {  // which only a finding shows
        EXPECT_EQ(result.at("verdict"), "bug-hidden");
        EXPECT_EQ(result.at("findings").at(0).at("kind"),
                  lesson == "barriers" ? "uninitialized" : "race");
      } else {
        EXPECT_EQ(result.at("verdict"), "bug-shown");
        const std::string memory = result.at("memory");
        EXPECT_EQ(memory == "weak", needs_weak_memory.contains(name));
        std::string flags = name;
        flags += " --memory " + memory;
        flags += " --schedule " + result.at("schedule").get<std::string>();
        flags += " --seed " + std::to_string(result.value("seed", 1));
        const Json again = variant(lesson, flags);
        EXPECT_EQ(again.at("observed"), result.at("observed"));
      }
    }
  }
}

TEST(SimulatedLessons, TheSameFlagsGiveTheSameTrace) {
  const auto trace = [](const std::string& flags) {
    return variant("atomic_append", "forum --trace " + flags).at("trace");
  };
  for (const char* flags : {"--schedule lockstep", "--schedule serial", "--seed 5"}) {
    EXPECT_EQ(trace(flags), trace(flags)) << flags;
  }
  EXPECT_NE(trace("--seed 5"), trace("--seed 6"));
}

TEST(SimulatedLessons, AFindingGivesItsOwnLessonsAdvice) {
  const Json findings = variant("atomic_append", "copy_in_kernel --repeat 20").at("findings");
  ASSERT_FALSE(findings.empty());
  for (const Json& finding : findings) {
    EXPECT_EQ(finding.at("lesson"), "atomic_append");
    EXPECT_CONTAINS(std::string(finding.at("fix")), "after the kernel");
  }
}

TEST(SimulatedLessons, PassIsPrintedOnlyBesideTheWantedAnswer) {
  for (const auto& [lesson, flags, verdict] : std::vector<std::array<std::string, 3>>{
           {"min_max", "int_cast", "logic-bug"},
           {"min_max", "int_cast --top 5", "pass"},
           {"atomic_append", "no_case", "logic-bug"},
           {"atomic_append", "no_case --kinds 3", "pass"},
           {"spin_wait", "atomic_load --max-tries 10", "gave-up"},
           {"spin_wait", "atomic_load", "pass"},
           {"float_sums", "big_first", "logic-bug"},
           {"float_sums", "fixed_tree", "rounded"},
           {"float_sums", "fixed_point", "pass"}}) {
    SCOPED_TRACE(testing::Message() << lesson << " " << flags);
    const Json result = variant(lesson, flags);
    EXPECT_EQ(result.at("verdict"), verdict);
    const std::string out = run_without_gpu(lesson, "--variant " + flags).out;
    EXPECT_CONTAINS(out, "\n" + verdict + " ");
    EXPECT_LT(out.find("\n  " + verdict + " "), out.find("\n" + verdict + " "))
        << "the key comes first";
    EXPECT_LACKS(out, "gold says");
  }
}

TEST(SimulatedLessons, TextNamesTheQuantityThatJsonCallsFinal) {
  const Json result = variant("lost_update", "atomic_add");
  EXPECT_EQ(result.at("observed").at("final"), 1000);
  EXPECT_EQ(result.at("quantity"), "counter");
  for (const std::string& lesson : lesson_names())
    EXPECT_LACKS(run_without_gpu(lesson, "").out, "got final") << lesson;
}

TEST(SimulatedLessons, AVariantHasOneName) {
  const Json first = variants_of("contention", "--blocks 1").at(0);
  EXPECT_EQ(first.at("name"), "one_list_per_thread");
  EXPECT_FALSE(first.contains("shown_name"));
  const Finished refused = run_without_gpu("contention", "--variant one_thread");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_CONTAINS(refused.err, "one_list_per_thread");
}

TEST(SimulatedLessons, AReplayIsWrittenInOneSpellingAndReadInTwo) {
  const std::string flags = "two_threads --explore";
  EXPECT_CONTAINS(run_without_gpu("lost_update", "--variant " + flags).out, "replay:t0:2,t1:2");
  const Json outcomes = variant("lost_update", flags).at("exploration").at("outcomes");
  EXPECT_EQ(outcomes.at(0).at("schedule"), "replay:t0:2,t1:2");
  for (const std::string form : {"replay:0x2,1x2", "replay:t0:2,t1:2"}) {
    const Json replayed = variant("lost_update", "two_threads --schedule " + form);
    EXPECT_EQ(replayed.at("observed").at("final"), 2);
    EXPECT_EQ(replayed.at("schedule"), "replay:t0:2,t1:2");
  }
}

TEST(SimulatedLessons, ATraceShowsNanAndUnsetMemoryByName) {
  const std::string out = run_without_gpu("min_max", "--variant cas_floats --nan 0 --trace").out;
  EXPECT_CONTAINS(out, "best = NaN");
  EXPECT_LACKS(out, "2143289344");
  const Json trace = variant("lost_update", "tickets --trace").at("trace");
  EXPECT_EQ(trace.back().at("lanes").at(0).at("before"), "unset");
}

TEST(SimulatedLessons, TheUnboundedSpinIsStuckAtItsLine) {
  const Json result = variant("spin_wait", "unbounded");
  EXPECT_EQ(result.at("observed").at("stuck"), true);
  std::string lines;
  for (const Json& finding : result.at("findings")) {
    if (finding.at("kind") == "hang") lines += source_line(finding.at("sites").at(0));
  }
  EXPECT_CONTAINS(lines, "while (*counter < job.goal)");
}

TEST(SimulatedLessons, CorrectReadersSeeTheGoalUnderEverySchedule) {
  for (const std::string name : {"add_zero", "atomic_load", "release_acquire"}) {
    for (const char* schedule : {"lockstep", "serial", "random"}) {
      const Json observed = variant("spin_wait", name + " --schedule " + schedule).at("observed");
      EXPECT_EQ(observed.at("lowest_seen"), 1000) << name << " " << schedule;
      EXPECT_EQ(observed.at("gave_up"), 0) << name << " " << schedule;
    }
  }
}

std::set<int> explored_finals(const std::string& name) {
  const Json exploration = variant("racy_divide", name + " --explore").at("exploration");
  EXPECT_EQ(exploration.at("complete"), true);
  return column(exploration.at("outcomes"), "final");
}

TEST(SimulatedLessons, TheDivideExploresToFourFinalsAndItsFixToOne) {
  EXPECT_EQ(explored_finals("forum"), (std::set{1, 2, 4, 8}));
  EXPECT_EQ(explored_finals("cas"), std::set{1});
}

TEST(SimulatedLessons, EachExploredScheduleReplaysToItsOutcome) {
  const Json outcomes = variant("racy_divide", "forum --explore").at("exploration").at("outcomes");
  ASSERT_FALSE(outcomes.empty());
  for (const Json& outcome : outcomes) {
    for (const Json& found : outcome.at("cases")) {
      const std::string schedule = found.at("schedule");
      const Json replayed = variant("racy_divide", "forum --trace --schedule " + schedule);
      EXPECT_EQ(replayed.at("observed"), found.at("observed")) << schedule;
      EXPECT_EQ(replayed.at("trace").size(), 4U * 3) << schedule;
    }
  }
}

TEST(SimulatedLessons, ASearchCutShortSaysSo) {
  const std::string flags = "forum --explore --max-states 50";
  EXPECT_EQ(variant("racy_divide", flags).at("exploration").at("complete"), false);
  const std::string out = run_without_gpu("racy_divide", "--variant " + flags).out;
  EXPECT_CONTAINS(out, "incomplete");
  EXPECT_LACKS(out, "no others");
}

TEST(SimulatedLessons, TheTraceShowsFourLanesLoad16AndStore8) {
  const Json trace = variant("racy_divide", "forum --trace").at("trace");
  ASSERT_EQ(column(trace, "access"), Json({"load", "store", "store"}));
  EXPECT_EQ(column(trace[0].at("lanes"), "before"), Json({"16", "16", "16", "16"}));
  EXPECT_EQ(column(trace[1].at("lanes"), "after"), Json({"8", "8", "8", "8"}));
  EXPECT_EQ(column(trace[1].at("lanes"), "cell"), Json({"x", "x", "x", "x"}));
  EXPECT_CONTAINS(source_line(trace[0]), "*x = *x / divisor;");
}

TEST(SimulatedLessons, TheTraceShowsOneStepTakeTheSumTo320) {
  const std::string out = run_without_gpu("add_sub_warp", "--variant one_warp --trace").out;
  EXPECT_CONTAINS(out, "0 10 20 ... 310");
  EXPECT_CONTAINS(out, "a[0]: 0 -> 320");
}

TEST(SimulatedLessons, ALongTraceFoldsAndAccountsForEveryStep) {
  const Json trace = variant("add_sub_warp", "forum --trace-steps 5").at("trace");
  EXPECT_LT(trace.size(), 20U);
  std::size_t steps = trace.size();
  for (const Json& step : trace) steps += step.at("folded_before").get<std::size_t>();
  EXPECT_EQ(steps, 64U * 256 / 32 * 4);  // each warp makes two atomics and two stores
}

TEST(SimulatedLessons, ATraceNarrowsToAWarpOrAThread) {
  for (const auto& [flags, lanes] :
       {std::pair{"forum --trace-warp 9", 32U}, {"forum --trace-thread 291", 1U}}) {
    const Json trace = variant("add_sub_warp", flags).at("trace");
    EXPECT_EQ(column(trace, "block"), Json({1, 1, 1, 1}));
    EXPECT_EQ(column(trace, "warp"), Json({1, 1, 1, 1}));
    EXPECT_EQ(trace.at(0).at("lanes").size(), lanes);
    EXPECT_EQ(trace.at(0).at("lanes").at(0).at("lane"), lanes == 1 ? 3 : 0);
  }
}

TEST(SimulatedLessons, PassingALimitExitsThreeAndNamesItsFlag) {
  for (const std::string flag : {"--max-steps", "--max-threads", "--max-memory"}) {
    const Finished finished =
        run_without_gpu("add_sub_warp", "--variant forum --blocks 2048 " + flag + " 1");
    EXPECT_EQ(finished.exit_code, 3) << flag;
    EXPECT_CONTAINS(finished.err, flag);
  }
}

}  // namespace
}  // namespace atomlab::test
