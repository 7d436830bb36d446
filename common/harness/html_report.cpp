#include <fmt/format.h>

#include "harness/report.hpp"

namespace atomlab {
namespace {

std::string gold_text(const Trial& trial) {
  const Facts& wanted = trial.outcome.wanted;
  return to_text(trial.gold) + (wanted.empty() ? "" : "; the author wanted " + to_text(wanted));
}

html::Tone tone_of(Verdict verdict) {
  if (verdict == Verdict::logic_bug || verdict >= Verdict::bug_shown) return html::Tone::bad;
  return verdict == Verdict::pass ? html::Tone::good : html::Tone::unsure;
}

std::vector<std::string> command_of(const Lesson& lesson, const VariantResult& result) {
  if (!result.explored) return {};
  std::vector<std::string> words{"./run.sh", lesson.name, "--variant", result.variant->name};
  const Numbers usual = numbers_for(lesson, *result.variant, {});
  for (const auto& [name, value] : result.trial.numbers) {
    if (usual.at(name) != value) words.insert(words.end(), {"--" + name, std::to_string(value)});
  }
  return words;
}

html::Run run_of(const Lesson& lesson, const VariantResult& result) {
  const Trial& trial = result.trial;
  return {.name = result.variant->name,
          .summary = result.variant->summary,
          .verdict = to_text(trial.verdict),
          .broken = result.variant->kind == Kind::racy || trial.outcome.caveat == Caveat::logic_bug,
          .got = to_text(trial.outcome.observed),
          .gold = gold_text(trial),
          .schedule = fmt::format("--blocks {} --threads {} {}", trial.numbers.at("blocks"),
                                  trial.numbers.at("threads"), sim::flags_of(trial.schedule)),
          .notice = trial.verdict == Verdict::skipped ? "Not run: " + trial.skip_reason + "." : "",
          .record = trial.record,
          .findings = trial.findings,
          .is_fix = result.variant->is_fix,
          .tone = tone_of(trial.verdict),
          .command = command_of(lesson, result)};
}

}  // namespace

html::Page to_page(const Report& report) {
  html::Page page{.title = report.lesson->name + ": " + report.lesson->title,
                  .subtitle = report.lesson->question,
                  .sources = report.sources};
  for (const auto& [buffer, spell] : report.lesson->readings) page.readings[buffer] = spell;
  for (const VariantResult& result : report.results)
    page.runs.push_back(run_of(*report.lesson, result));
  return page;
}

}  // namespace atomlab
