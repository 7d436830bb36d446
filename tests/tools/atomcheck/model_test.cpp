// Runs atomcheck on the programs that the index.tsv files list. The README describes them.

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>
#include <set>

#include "support/command.hpp"
#include "tools/atomcheck/tables.hpp"

namespace atomlab::test {
namespace {

using nlohmann::json;

std::string path_of(const std::string& folder) {
  return ATOMLAB_SOURCE_DIR "/tests/tools/atomcheck/" + folder + "/";
}

struct Row {
  std::string folder;
  std::string arguments;
  std::string want;
  std::string prints;
  std::string advice;
  std::string name;
};

void PrintTo(const Row& row, std::ostream* out) { *out << row.name; }

std::vector<Row> rows_in(const std::string& folder) {
  std::vector<Row> rows;
  std::map<std::string, int> uses;
  for (const std::vector<std::string>& fields : rows_of(path_of(folder) + "index.tsv")) {
    std::string name = fields.at(0).substr(0, fields.at(0).find_first_of("./"));
    if (const int use = ++uses[name]; use > 1) name += "_" + std::to_string(use);
    rows.push_back({folder, fields.at(0), fields.at(1), fields.at(2), fields.at(3), name});
  }
  return rows;
}

struct Result : Finished {
  json report;
};

Result check_model(const std::string& arguments, const std::string& folder = "model") {
  const TempFolder temp;
  std::vector<std::string> command = split_words(arguments);
  const std::string atomcheck = ATOMLAB_BINARY_DIR "/bin/atomcheck";
  command.insert(command.begin(),
                 {"-C", path_of(folder), atomcheck, "--json", temp / "report.json"});
  return {run_command(command), json::parse(support::read_file(temp / "report.json"))};
}

// The files and numbers of the lines that the row's sources mark.
std::set<std::pair<std::string, int>> marked_lines(const Row& row, const json& files) {
  std::set<std::pair<std::string, int>> marked;
  for (const std::string file : files) {
    int number = 0;
    for (const std::string& line : split(support::read_file(path_of(row.folder) + file), '\n')) {
      if (++number; line.ends_with("<-- fault")) marked.emplace(file, number);
    }
  }
  return marked;
}

class Model : public testing::TestWithParam<Row> {};

TEST_P(Model, GetsWhatItsRowWants) {
  const Row& row = GetParam();
  const Result result = check_model(row.arguments, row.folder);
  SCOPED_TRACE(result.err);
  const json& findings = result.report.at("findings");
  EXPECT_CONTAINS(result.out, row.prints);
  if (row.want == "clean" || row.want == "no-error" || row.want.starts_with("exit:")) {
    EXPECT_EQ(result.exit_code, row.want.starts_with("exit:") ? std::stoi(row.want.substr(5)) : 0);
    EXPECT_TRUE(std::regex_search(result.err, std::regex(row.advice)));
    EXPECT_TRUE(row.want == "no-error" || findings.empty());
    return;
  }
  const auto marked = marked_lines(row, result.report.at("files"));
  const auto is_marked = [&](const json& site) {
    return marked.contains({site.at("file"), site.at("line")});
  };
  EXPECT_TRUE(std::ranges::any_of(findings, [&](const json& finding) {
    const auto words = [&](const char* key) { return finding.at(key).get<std::string>(); };
    return (row.want == "any" || row.want == words("kind") + ":" + words("severity")) &&
           (marked.empty() || std::ranges::any_of(finding.at("sites"), is_marked)) &&
           std::regex_search(words("message") + words("why") + words("fix"),
                             std::regex(row.advice));
  }));
}

INSTANTIATE_TEST_SUITE_P(Cases, Model, testing::ValuesIn(rows_in("model")),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Programs, Model, testing::ValuesIn(rows_in("programs")),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Streams, Model, testing::ValuesIn(rows_in("streams")),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Instructions, Model, testing::ValuesIn(rows_in("instructions")),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Verdicts, Model, testing::ValuesIn(rows_in("verdicts")),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Textbook, Model, testing::ValuesIn(rows_in("textbook")),
                         testing::PrintToStringParamName());

TEST(Directives, OneThatIsNotSupportedIsNamedAndNoCallIsBlamed) {
  if (CUDART_VERSION < 13000) GTEST_SKIP() << "this needs the __block_size__ of CUDA 13";
  for (const std::string call : {"launch", "ask"}) {
    const Result result = check_model("block_size.cu -arch=sm_90 -- " + call, "instructions");
    EXPECT_EQ(result.exit_code, 3);
    EXPECT_CONTAINS(result.err, ".blocksareclusters");
    EXPECT_LACKS(result.err, "cudaError");
  }
}

TEST(ModelFlags, AFindingOfARerunGivesTheFlagsThatReplayIt) {
  const std::string file = "locks_in_opposite_order_bug.cu ";
  const Result first = check_model(file);
  EXPECT_EQ(first.out, "result: 2 (expected 2)\n");
  EXPECT_CONTAINS(first.err, "under 32 other schedules");
  const json& finding = first.report.at("findings").at(0);
  EXPECT_EQ(finding.at("cause"), "lock_order");
  EXPECT_EQ(finding.at("in_first_run"), false);

  const Result again = check_model(file + finding.at("replay").get<std::string>());
  EXPECT_EQ(again.report.at("findings").at(0).at("message"), finding.at("message"));
  EXPECT_EQ(again.report.at("findings").at(0).at("in_first_run"), true);
  EXPECT_EQ(again.report.at("reruns").at("runs"), 0);
  EXPECT_EQ(check_model(file + "--rerun-steps 0").exit_code, 0);
}

TEST(ModelFlags, ALitmusOutcomeIsSeenIfAndOnlyIfItIsAllowed) {
  const Result result = check_model("classic.cu --memory weak --schedule random -- 500");
  const std::vector<std::string> lines = split(result.out, '\n');
  EXPECT_EQ(lines.size(), 15U) << result.err;
  for (const std::string& line : lines) {
    const std::vector<std::string> words = split_words(line);
    EXPECT_EQ(words.at(2) == "allowed", words.at(3) != "0") << line;
  }
}

}  // namespace
}  // namespace atomlab::test
