#include "exercises/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "exercises/answer.hpp"
#include "exercises/attempt.hpp"
#include "exercises/shortcuts.hpp"
#include "support/files.hpp"

namespace atomlab::exercises {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_file_mib = 1;
constexpr std::int64_t compile_seconds = 60;  // an exercise takes a few

struct Fault {
  std::string status;
  std::string detail;
};

bool fails(const Exercise& exercise, const sim::Finding& finding) {
  return finding.is_error() || std::ranges::count(exercise.fails_on, finding.diagnosis.cause) > 0;
}

std::vector<sim::Explained> findings_in(const sim::Record& record, const Exercise& exercise,
                                        const Trial& trial) {
  std::vector<sim::Finding> all = record.findings;
  all.insert(all.end(), record.suppressed.begin(), record.suppressed.end());
  std::ranges::stable_partition(all, [&](const sim::Finding& f) { return fails(exercise, f); });
  return sim::explain(all, {.schedule = trial.schedule});
}

// Every run repeats a warning, and may name other cells and threads in it.
void add_notes(std::vector<sim::Explained>& notes, const std::vector<sim::Explained>& warnings) {
  const auto identity = [](const sim::Finding& finding) {
    std::set<int> lines;
    for (const sim::Site& site : finding.sites) lines.insert(site.line);
    return std::pair(finding.diagnosis.cause, lines);
  };
  for (const sim::Explained& warning : warnings) {
    if (std::ranges::count(notes, identity(warning), identity) == 0) notes.push_back(warning);
  }
}

std::string why_not_parallel(const sim::Record& record, const Exercise& exercise,
                             const Trial& trial) {
  std::string why = too_little_on_the_device(record.counts, trial.input.size());
  if (!trial.seeks_shortcuts) return why;
  if (why.empty())
    why = too_few_threads(record.trace, trial.input.size(), exercise.is_to_be_written());
  if (why.empty() && exercise.needs_blocks) why = only_one_block(record.trace);
  if (why.empty())
    why = not_written_by_kernels(record.trace, trial.yours, exercise.host_may_rescale);
  return why;
}

// `first` is the first trial of the same input.
std::optional<Fault> fault_in(const Attempt& run, const Exercise& exercise, const Trial& trial,
                              const Trial& first) {
  const sim::Record& record = run.record;
  const auto counts = [&](const sim::Finding& finding) { return fails(exercise, finding); };
  const auto found = std::ranges::find_if(record.findings, counts);
  if (found != record.findings.end()) {
    if (found->is_error()) return Fault{"finding"};
    return Fault{
        "finding",
        "This warning counts here, because it is about the mistake that you are to repair."};
  }
  if (std::ranges::any_of(record.suppressed, counts))
    return Fault{"finding", "A comment suppresses this finding, but here it still counts."};
  const auto has_given_up = [](const sim::Finding& f) { return f.diagnosis.has_given_up(); };
  if (!trial.is_right && std::ranges::any_of(record.findings, has_given_up))
    return Fault{"finding", "This warning counts here, because the answer was not right after it."};
  if (!run.unfinished.empty()) return Fault{"did-not-finish", run.unfinished};
  if (!trial.is_right) return Fault{"wrong-answer"};
  if (const std::string why = why_not_parallel(record, exercise, trial); !why.empty())
    return Fault{"not-parallel", why};
  if (const std::string why = over_the_cap(exercise.cap, record.counts, trial.input.size());
      !why.empty())
    return Fault{"too-many-atomics", why};
  if (trial.yours == first.yours) return std::nullopt;
  return Fault{"not-reproducible",
               fmt::format("The answer is {}, but under {} the same input gave {}.",
                           answer_text(trial.yours, first.yours), sim::flags_of(first.schedule),
                           answer_text(first.yours, trial.yours))};
}

// A run repeats exactly, so a second one with a trace shows where the first made its atomics.
std::vector<AtomicsOnLine> locate_atomics(const Program& program, Trial trial) {
  return global_atomics_by_line(attempt(program, trial, true).record.trace);
}

Verdict run_trials(const Program& program, const std::string& file) {
  const Exercise& exercise = program.exercise;
  std::vector<sim::Explained> notes;
  Trial first;
  for (Trial& trial : trials_for(exercise)) {
    const Attempt run = attempt(program, trial, trial.seeks_shortcuts);
    if (trial.input != first.input) first = trial;
    const std::vector<sim::Explained> findings = findings_in(run.record, exercise, trial);
    if (const std::optional<Fault> fault = fault_in(run, exercise, trial, first)) {
      Verdict verdict{&exercise, file, fault->status, fault->detail, {}, trial};
      if (verdict.status == "finding") verdict.findings = findings;
      if (verdict.status == "too-many-atomics") verdict.atomics = locate_atomics(program, trial);
      return verdict;
    }
    add_notes(notes, findings);
  }
  return {.exercise = &exercise, .file = file, .notes = notes};
}

// Reading a pipe or a device might never end.
void require_source(const std::string& file) {
  std::error_code ignored;
  if (fs::is_other(file, ignored)) throw support::FileError(file + " is not an ordinary file");
  if (fs::is_regular_file(file, ignored) && fs::file_size(file, ignored) > largest_file_mib << 20)
    throw support::FileError(fmt::format("{} is larger than {} MiB", file, largest_file_mib));
  support::read_file(file);
}

}  // namespace

std::string file_of(const Exercise& exercise, const fs::path& folder) {
  std::error_code ignored;
  const bool is_repository = fs::is_directory(folder / "samples", ignored);
  return (is_repository ? folder / "samples" : folder) / exercise.folder / "exercise.cu";
}

Verdict judge(const Exercise& exercise, const std::string& file, int timeout_seconds) {
  try {
    require_source(file);
  } catch (const support::FileError& error) {
    return {&exercise, file, "missing", error.what()};
  }
  const support::TempFolder folder;
  std::optional<std::string> messages;  // once nvcc has seen the file
  try {
    const atomcheck::Compilation compilation{.files = {file}, .seconds = compile_seconds};
    const atomcheck::Build build(compilation, folder, [&](const std::string& said) {
      messages = messages.value_or("") + said;
    });
    Verdict verdict = run_trials({exercise, build, timeout_seconds}, file);
    verdict.sources = build.sources();
    return verdict;
  } catch (const atomcheck::Failure& failure) {
    if (!messages) throw;
    if (failure.code != atomcheck::bad_input) throw std::runtime_error(failure.what());
    return {&exercise, file, "does-not-compile", *messages};
  }
}

Verdict try_to_judge(const Exercise& exercise, const std::string& file, int timeout_seconds) {
  try {
    return judge(exercise, file, timeout_seconds);
  } catch (const atomcheck::Failure&) {
    throw;
  } catch (const std::exception& error) {
    return {&exercise, file, "not-judged", error.what()};
  }
}

}  // namespace atomlab::exercises
