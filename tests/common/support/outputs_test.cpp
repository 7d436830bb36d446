#include "support/outputs.hpp"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include "sim/simulator.hpp"
#include "support/command.hpp"
#include "support/files.hpp"

namespace atomlab::test {
namespace {

class Outputs : public testing::Test {
 protected:
  std::string file(const std::string& name, const std::string& content) const {
    support::write_file(folder / name, content);
    return folder / name;
  }
  static bool accepts(const support::OutputKind& kind, const std::optional<std::string>& path) {
    try {
      support::require_outputs({{kind, path}});
      return true;
    } catch (const support::FileError&) {
      return false;
    }
  }

  TempFolder folder;
};

TEST_F(Outputs, ReplaceOnlyAnEmptyFileAnEarlierOutputOrTheirOwnExtension) {
  using support::html_output, support::json_output;
  EXPECT_TRUE(accepts(json_output, folder / "new.cu"));
  EXPECT_TRUE(accepts(json_output, file("empty.cu", "")));
  EXPECT_TRUE(accepts(json_output, file("notes.JSON", "notes")));
  EXPECT_TRUE(accepts(json_output, file("report", "{\n  \"schema\": 1,\n}\n")));
  EXPECT_TRUE(accepts(json_output, file("report", "{\n  \"schema\": 2,\n}\n")));
  EXPECT_FALSE(accepts(html_output, folder / "report"));
  EXPECT_FALSE(accepts(html_output, folder / "notes.JSON"));
  EXPECT_FALSE(accepts(json_output, file("settings", "{\n  \"theme\": 1\n}\n")));
  EXPECT_FALSE(accepts(json_output, file("my.h", "#pragma once\n")));
  std::filesystem::create_symlink(folder / "my.h", folder / "link.json");
  EXPECT_FALSE(accepts(json_output, folder / "link.json"));
}

TEST_F(Outputs, MayBeDevicesAndPipes) {
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  for (const std::string& path : {folder / "pipe", std::string("/dev/null"), std::string("-")})
    EXPECT_TRUE(accepts(support::json_output, path)) << path;
  const Finished run = run_without_gpu("lost_update", "--json /dev/stdout");
  EXPECT_TRUE(run.out.starts_with("Backend: ")) << run.out;
  EXPECT_CONTAINS(run.out, "\"schema\": 2");
}

TEST_F(Outputs, EveryProgramLeavesASourceFileAlone) {
  const std::string code = "int main() {}\n";
  const std::string source = file("other.cu", code);
  std::vector<std::pair<std::string, std::string>> commands{{"lost_update", ""},
                                                            {"atomics_bench", ""}};
  if (sim::is_built_in()) {
    commands.insert(
        commands.end(),
        {{"atomcheck", file("my.cu", code)}, {"exercises", ""}, {"simulator_bench", ""}});
  }
  for (const auto& [program, arguments] : commands) {
    const Finished run =
        run_without_gpu(program, std::string("--json ").append(source + " ").append(arguments));
    EXPECT_EQ(run.exit_code, 2) << program;
    EXPECT_CONTAINS(run.err, "would overwrite");
    EXPECT_EQ(support::read_file(source), code) << program;
  }
}

TEST_F(Outputs, AReportWithNoExtensionCanBeWrittenAgain) {
  const std::string flags = "--json " + folder / "report";
  const int first = run_without_gpu("lost_update", flags).exit_code;
  EXPECT_NE(first, 2);
  EXPECT_EQ(run_without_gpu("lost_update", flags).exit_code, first);
}

}  // namespace
}  // namespace atomlab::test
