#include <gtest/gtest.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include "running_judge.hpp"

namespace atomlab::test {
namespace {

using nlohmann::json;

const std::string header = "\uFEFFstudent,solved,total,lost_update\r\n";

std::string solution_that_first(const std::string& statement) {
  return edited("solutions", first_lesson, {{"  book<<<", statement + "book<<<"}});
}

class ExerciseClass : public testing::Test {
 protected:
  ExerciseClass() { fs::create_directory(students); }

  Finished mark(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {judge, "lost_update", "--class", students});
    return run_command(flags);
  }

  TempFolder folder;
  fs::path students = folder / "class";
  std::string csv = folder / "marks.csv";
  std::string report = folder / "marks.json";
};

TEST_F(ExerciseClass, OneBadSubmissionStopsNoOther) {
  submit(students / "broken", first_lesson, "#error unfinished\n");
  submit(students / "crashes", first_lesson, solution_that_first("abort();"));
  submit(students / "floods", first_lesson, solution_that_first("for (;;) printf(\"%4000d\", n);"));
  submit(students / "hangs", first_lesson, "#include <unistd.h>\nint main() { pause(); }");
  submit(students / "huge", first_lesson, std::string(2 << 20, ' '));
  fs::create_directories(students / "is_folder" / first_lesson / "exercise.cu");
  fs::create_directories(students / "is_pipe" / first_lesson);
  mkfifo((students / "is_pipe" / first_lesson / "exercise.cu").c_str(), 0600);
  fs::create_directory(students / "loops");
  fs::create_symlink("samples", students / "loops/samples");
  submit(students / "reads_input/samples", first_lesson, solution_that_first("getchar();"));
  fs::create_directory(students / ".git");
  support::write_file(students / "late.zip", "");

  RunningJudge run(
      {"lost_update", "--class", students, "--csv", csv, "--json", report, "--timeout", "5"});
  EXPECT_EQ(run.exit_code(), 1);
  EXPECT_CONTAINS(run.screen(), "[9/9] reads_input: 1 of 1 solved");
  EXPECT_CONTAINS(run.screen(), "Skipping late.zip");
  EXPECT_EQ(support::read_file(csv), header +
                                         "\"broken\",0,1,does-not-compile\r\n"
                                         "\"crashes\",0,1,did-not-finish\r\n"
                                         "\"floods\",0,1,did-not-finish\r\n"
                                         "\"hangs\",0,1,did-not-finish\r\n"
                                         "\"huge\",0,1,missing\r\n"
                                         "\"is_folder\",0,1,missing\r\n"
                                         "\"is_pipe\",0,1,missing\r\n"
                                         "\"loops\",0,1,missing\r\n"
                                         "\"reads_input\",1,1,solved\r\n");
  const json marks = json::parse(support::read_file(report));
  EXPECT_EQ(marks["schema"], 2);
  EXPECT_EQ(marks["solved"], 1);
  EXPECT_EQ(marks["complete"], true);
  EXPECT_EQ(marks["students"][2]["student"], "floods");
  EXPECT_EQ(marks["students"][2]["exercises"][0]["detail"], "The program printed more than 4 MiB.");
}

TEST_F(ExerciseClass, AKilledCompilerCostsOnlyThatMarkButNoCompilerEndsTheRun) {
  submit(students / "a", first_lesson, "");
  fs::create_directory(students / "b");
  const std::string nvcc = folder / "nvcc";
  const std::vector<std::string> command{
      "CUDACXX=" + nvcc, judge, "lost_update", "--class", students, "--csv", "-"};
  EXPECT_EQ(run_command(command).exit_code, 3);

  support::write_file(
      nvcc, "#!/bin/sh\n[ \"$1\" = --version ] && exec '" ATOMLAB_NVCC "' --version\nkill -9 $$\n");
  fs::permissions(nvcc, fs::perms::owner_all);
  const Finished run = run_command(command);
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_EQ(run.out, header + "\"a\",0,1,not-judged\r\n\"b\",0,1,missing\r\n");
  EXPECT_CONTAINS(run.err, "nvcc was killed");
}

TEST_F(ExerciseClass, NamesStayTextInASpreadsheet) {
  std::string expected = header;
  for (const auto& [name, cell] : std::vector<Edit>{{"\t=1", "'\t=1"},
                                                    {"'t Hart", "''t Hart"},
                                                    {"+x", "'+x"},
                                                    {"-x", "'-x"},
                                                    {"=1+1", "'=1+1"},
                                                    {"@x", "'@x"},
                                                    {"Lee, \"Al\"", "Lee, \"\"Al\"\""},
                                                    {"Zoë", "Zoë"},
                                                    {"two\nlines", "two\nlines"}}) {
    fs::create_directory(students / name);
    expected.append("\"").append(cell) += "\",0,1,missing\r\n";
  }
  EXPECT_EQ(mark({"--csv", "-"}).out, expected);
}

TEST_F(ExerciseClass, AnInterruptionKeepsTheStudentsMarkedSoFar) {
  fs::create_directory(students / "a");
  submit(students / "b", first_lesson, "#include <unistd.h>\nint main() { pause(); }");
  RunningJudge run({"lost_update", "--class", students, "--csv", csv, "--json", report});
  ASSERT_TRUE(run.shows("[1/2] a"));
  run.press_ctrl_c();
  EXPECT_EQ(run.exit_code(), 128 + SIGINT);
  EXPECT_EQ(support::read_file(csv), header + "\"a\",0,1,missing\r\n");
  const json marks = json::parse(support::read_file(report));
  EXPECT_EQ(marks["complete"], false);
  EXPECT_EQ(marks["students"].size(), 1U);
}

TEST_F(ExerciseClass, ReplacesOnlyATableOfMarks) {
  fs::create_directory(students / "a");
  const std::string notes = folder / "notes.txt";
  support::write_file(notes, "my notes");
  support::write_file(report, "earlier marks");
  EXPECT_EQ(mark({"--json", report, "--csv", notes}).exit_code, 2);
  EXPECT_EQ(support::read_file(notes), "my notes");
  EXPECT_EQ(support::read_file(report), "earlier marks");
  for (int time = 0; time < 2; ++time) EXPECT_EQ(mark({"--csv", folder / "marks"}).exit_code, 1);
}

TEST_F(ExerciseClass, RefusesBadArguments) {
  const Finished empty = mark({"--csv", csv});
  EXPECT_EQ(empty.exit_code, 2);
  EXPECT_CONTAINS(empty.err, "has no subfolders");
  EXPECT_FALSE(fs::exists(csv));

  fs::create_directory(students / "a");
  EXPECT_EQ(mark({"--watch"}).exit_code, 2);
  EXPECT_EQ(mark({"--folder", students}).exit_code, 2);
  EXPECT_EQ(mark({"--csv", "-", "--json", "-"}).exit_code, 2);
  EXPECT_EQ(run_command({judge, "--csv", csv}).exit_code, 2);
  EXPECT_EQ(run_command({judge, "--watch", "--json", report}).exit_code, 2);
  EXPECT_CONTAINS(run_command({judge, "--class", root}).err, "one student's work");
}

}  // namespace
}  // namespace atomlab::test
