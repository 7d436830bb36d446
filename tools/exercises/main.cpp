#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "atomcheck/compile.hpp"
#include "exercises/classroom.hpp"
#include "exercises/csv.hpp"
#include "exercises/report.hpp"
#include "process/signals.hpp"
#include "support/files.hpp"
#include "support/integer_option.hpp"
#include "support/outputs.hpp"

namespace atomlab::exercises {
namespace {

namespace fs = std::filesystem;

enum ExitCode { all_solved = 0, some_unsolved = 1, bad_arguments = 2, could_not_judge = 3 };

struct Options {
  std::string name;  // empty for all
  std::string folder = ATOMLAB_SAMPLES;
  std::optional<std::string> class_folder;
  MarkFiles files;
  int timeout_seconds = Assignment{}.timeout_seconds;
  std::size_t hints = 0;
  bool watch = false;
};

void add_flags(CLI::App& app, Options& options) {
  std::vector<std::string> names;
  for (const Exercise& exercise : catalogue()) names.push_back(exercise.name());
  app.add_option("name", options.name, "Judge only this lesson's exercise")
      ->check(CLI::IsMember(names));
  auto* hint = app.add_flag_callback(
      "--hint", [&options] { options.hints = 1; },
      "Give a hint for the first one that is unsolved");
  auto* hints = support::add_integer(
      app, "--hints", 1, 9, "Give the first N hints, where there are several", options.hints);
  auto* watch =
      app.add_flag("--watch", options.watch, "Judge again on each save, until all are solved");
  auto* folder = app.add_option("--folder", options.folder,
                                "A copy of the repository, or of its samples folder")
                     ->check(CLI::ExistingDirectory.description(""))
                     ->type_name("DIR");
  auto* whole_class = app.add_option("--class", options.class_folder,
                                     "Mark each student's subfolder of this folder")
                          ->check(CLI::ExistingDirectory.description(""))
                          ->type_name("DIR")
                          ->excludes(hint, hints, watch, folder);
  app.add_option("--csv", options.files.csv, "Write a class's marks as CSV; - is standard output")
      ->type_name("FILE")
      ->needs(whole_class);
  app.add_option("--json", options.files.json, "Write the marks as JSON; - is standard output")
      ->type_name("FILE")
      ->excludes(watch);
  support::add_integer(app, "--timeout", 1, 3600,
                       "Stop each run of a program after N seconds; 30 by default",
                       options.timeout_seconds);
  app.footer("Exit codes: 0 all solved, 1 some unsolved, 2 bad arguments, 3 could not judge.");
}

Assignment assignment_of(const Options& options) {
  Assignment assignment{.timeout_seconds = options.timeout_seconds};
  for (const Exercise& exercise : catalogue()) {
    if (options.name.empty() || options.name == exercise.name())
      assignment.exercises.push_back(&exercise);
  }
  return assignment;
}

void protect_work(const std::string& output, const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    for (const Exercise& exercise : catalogue()) {
      if (std::error_code ignored; fs::equivalent(output, file_of(exercise, folder), ignored))
        throw support::FileError("the marks would overwrite " + output);
    }
  }
}

void prepare_outputs(const MarkFiles& files, const std::vector<fs::path>& folders) {
  support::require_outputs({{support::json_output, files.json}, {csv_output, files.csv}});
  if (files.csv) protect_work(*files.csv, folders);
  if (!files.json) return;
  protect_work(*files.json, folders);
  // The file is emptied, so that an earlier run's marks cannot stand for a run that fails.
  if (std::error_code ignored; !fs::is_other(*files.json, ignored))
    support::write_file(*files.json, "");
}

bool judge_folder(const Options& options, const Assignment& assignment) {
  const std::optional<std::string>& json = options.files.json;
  std::FILE* const screen = json == "-" ? stderr : stdout;
  const support::Painter paint(screen);
  std::vector<Verdict> verdicts;
  for (const Exercise* exercise : assignment.exercises) {
    verdicts.push_back(
        judge(*exercise, file_of(*exercise, options.folder), assignment.timeout_seconds));
    std::fputs(status_row(verdicts.back(), paint).c_str(), screen);
    std::fflush(screen);
  }
  std::fputs(closing_text(verdicts, options.hints, paint).c_str(), screen);
  if (json) support::write_file(*json, to_json(verdicts, options.hints));
  return std::ranges::all_of(verdicts, &Verdict::solved);
}

// Returns whether all are solved.
bool run(const Options& options) {
  const std::vector<fs::path> folders = options.class_folder
                                            ? student_folders(*options.class_folder)
                                            : std::vector<fs::path>{options.folder};
  prepare_outputs(options.files, folders);
  // A learner's program inherits this, so it can neither wait for the keyboard nor take our input.
  if (std::freopen("/dev/null", "r", stdin) == nullptr)
    throw std::runtime_error("cannot open /dev/null");
  atomcheck::choose_plain_temp_folder();
  const Assignment assignment = assignment_of(options);
  if (options.class_folder) return mark_class(folders, assignment, options.files);
  if (!options.watch) return judge_folder(options, assignment);
  watch(options.folder, assignment, options.hints);
  return true;
}

}  // namespace
}  // namespace atomlab::exercises

int main(int argc, char** argv) {
  using namespace atomlab;
  CLI::App app("Judges your repairs to the lessons' exercise.cu files. It needs no GPU.",
               "exercises");
  exercises::Options options;
  exercises::add_flags(app, options);
  try {
    app.parse(argc, argv);
    return exercises::run(options) ? exercises::all_solved : exercises::some_unsolved;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exercises::bad_arguments;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "exercises: %s.\n", error.what());
    const bool is_bad_path = dynamic_cast<const support::FileError*>(&error) != nullptr;
    return is_bad_path ? exercises::bad_arguments : exercises::could_not_judge;
  } catch (const process::Interrupted& interrupted) {
    process::end_by_signal(interrupted.signal);
  }
}
