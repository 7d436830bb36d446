// Runs atomcheck on every program in cases/, whose README describes them.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "support/command.hpp"
#include "support/files.hpp"
#include "tools/atomcheck/tables.hpp"

namespace atomlab::test {
namespace {

using nlohmann::json;

const std::string cases_folder = ATOMLAB_SOURCE_DIR "/tests/tools/atomcheck/cases/";

struct Case {
  std::string name;
  std::string kind;
  std::string fixed_prints;

  std::string path(const std::string& file) const { return cases_folder + name + "/" + file; }
};

void PrintTo(const Case& c, std::ostream* out) { *out << c.name; }

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const char* index : {"index.tsv", "derived.tsv"}) {
    for (const std::vector<std::string>& fields : rows_of(cases_folder + index))
      cases.push_back({fields.at(0), fields.at(1), fields.at(2)});
  }
  return cases;
}

std::vector<Case> cases_with_a_bug() {
  std::vector<Case> cases = all_cases();
  std::erase_if(cases, [](const Case& c) { return c.kind == "none"; });
  return cases;
}

// As findings.tsv spells them.
using Summaries = std::multiset<std::string>;

Summaries expected_findings(const Case& c) {
  Summaries all;
  for (const std::vector<std::string>& fields : rows_of(cases_folder + "findings.tsv")) {
    if (fields.at(0) == c.name) all.insert(fields.begin() + 1, fields.end());
  }
  return all;
}

Summaries summaries_of(const json& findings, const std::string& path) {
  Summaries all;
  for (const json& finding : findings) {
    std::set<int> lines;
    for (const json& site : finding.at("sites")) {
      if (site.at("role") == "access" && site.at("file") == path && site.at("line") != 0)
        lines.insert(int(site.at("line")));
    }
    std::string summary =
        std::string(finding.at("severity")) + " " + std::string(finding.at("cause"));
    for (const int line : lines) summary.append(" ").append(std::to_string(line));
    all.insert(summary);
  }
  return all;
}

struct Checked : Finished {
  json findings;
};

Checked check(const std::string& path, bool strict) {
  const TempFolder folder;
  std::vector<std::string> command{ATOMLAB_BINARY_DIR "/bin/atomcheck", path, "--json",
                                   folder / "report.json"};
  if (strict) command.emplace_back("--strict");
  const Finished finished = run_command(command);
  if (!std::filesystem::exists(folder / "report.json")) throw std::runtime_error(finished.err);
  return {finished, json::parse(support::read_file(folder / "report.json")).at("findings")};
}

bool is_at_mark(const json& finding, const std::string& path) {
  const std::vector<std::string> lines = split(support::read_file(path), '\n');
  return std::ranges::any_of(finding.at("sites"), [&](const json& site) {
    const int line = site.at("line");
    return site.at("file") == path && line > 0 && lines.at(line - 1).ends_with("// <-- fault");
  });
}

// A trap that the compiler put in has no line.
bool names_a_kernel(const json& finding, const std::string& path) {
  const std::string kernel = finding.at("kernel");
  const std::string declaration = "__global__ void " + kernel.substr(0, kernel.find('(')) + "(";
  return support::read_file(path).find(declaration) != std::string::npos;
}

void expect_known_lessons(const json& findings) {
  std::vector<std::string> known = lesson_names();
  known.emplace_back();
  for (const json& finding : findings) {
    const std::string lesson = finding.at("lesson");
    EXPECT_NE(std::ranges::find(known, lesson), known.end()) << lesson;
  }
}

class Bug : public testing::TestWithParam<Case> {};
class Fixed : public testing::TestWithParam<Case> {};

TEST_P(Bug, GetsExactlyItsFindingsWithItsKindAtAMarkedLine) {
  const std::string& kind = GetParam().kind;
  const std::string path = GetParam().path("bug.cu");
  const Checked checked = check(path, false);
  SCOPED_TRACE(checked.err);
  EXPECT_EQ(summaries_of(checked.findings, path), expected_findings(GetParam()));
  if (kind == "logic" || kind == "gives-up") {
    EXPECT_EQ(checked.exit_code, 4);
    return;
  }

  const bool warns = kind == "warning";
  EXPECT_TRUE(std::ranges::any_of(checked.findings, [&](const json& finding) {
    return finding.at("kind") == (warns ? "race" : kind) &&
           finding.at("severity") == (warns ? "warning" : "error") &&
           (kind == "trap" ? names_a_kernel(finding, path) : is_at_mark(finding, path));
  }));
  expect_known_lessons(checked.findings);
  EXPECT_EQ(checked.exit_code, warns ? 0 : 1);
  if (warns) {
    EXPECT_EQ(check(path, true).exit_code, 1);
  }
}

TEST_P(Fixed, GetsNoFindingAndPrintsItsLine) {
  const Checked checked = check(GetParam().path("fixed.cu"), true);
  SCOPED_TRACE(checked.err);
  EXPECT_EQ(checked.findings, json::array());
  EXPECT_EQ(checked.exit_code, 0);
  ASSERT_FALSE(checked.out.empty());
  EXPECT_EQ(split(checked.out, '\n').back(), GetParam().fixed_prints);
}

INSTANTIATE_TEST_SUITE_P(Cases, Bug, testing::ValuesIn(cases_with_a_bug()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Cases, Fixed, testing::ValuesIn(all_cases()),
                         testing::PrintToStringParamName());

TEST(Cases, AreAllInAnIndex) {
  std::set<std::string> folders;
  for (const auto& entry : std::filesystem::directory_iterator(cases_folder)) {
    if (entry.is_directory()) folders.insert(entry.path().filename());
  }
  std::set<std::string> indexed;
  for (const Case& c : all_cases()) indexed.insert(c.name);
  EXPECT_EQ(folders, indexed);
}

TEST(Cases, PointToTheLessonOnTheirOwnMistake) {
  for (const auto& [name, lesson] : {std::pair{"lock_without_fence", "locks"},
                                     {"lock_order", "locks"},
                                     {"last_block_reader_fence", "publish"}}) {
    const Checked checked = check(Case{name}.path("bug.cu"), false);
    ASSERT_FALSE(checked.findings.empty()) << name;
    EXPECT_EQ(checked.findings[0].at("lesson"), lesson) << checked.err;
  }
}

}  // namespace
}  // namespace atomlab::test
