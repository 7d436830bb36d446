#include "report/wording.hpp"

#include <fmt/format.h>

#include "report/advice.hpp"
#include "report/links.hpp"
#include "report/names.hpp"

namespace atomlab::sim {
namespace {

void word_site(Site& site) {
  site.access = access_name(site.what);
  site.thread = site.agent ? name_of(*site.agent) : name_of(site.who);
}

void word_finding(Finding& finding, const Settings& settings) {
  Advice advice = advise(finding);
  finding.kind = name_of(finding.diagnosis.kind());
  finding.severity = name_of(finding.diagnosis.severity());
  finding.message = std::move(advice.message);
  finding.why = std::move(advice.why);
  finding.fix = std::move(advice.fix);
  finding.lesson = std::move(advice.lesson);
  finding.flags = as_flags(replay_of(finding, settings));
  Finding::for_each_site(finding, [](Site& site, const char* /*role*/) { word_site(site); });
}

void word_step(TraceStep& step) {
  step.access = access_name(step.what);
  step.operation = name_of(step.what);
  for (TraceLane& lane : step.lanes) {
    if (!lane.touch) continue;
    const auto& [cell, before, after] = *lane.touch;
    lane.cell = name_in_grid(cell, step.blocks);
    lane.before = name_of(before);
    lane.after = name_of(after);
    if (lane.newest) lane.missed = name_of(*lane.newest);
  }
  if (!step.stale) return;
  word_site(step.stale->missed);
  step.stale->why = why_stale(step);
}

void word_outcome(ExploredOutcome& outcome) {
  outcome.schedule = outcome.replay.name();
  outcome.ending = name_of(outcome.end);
  outcome.memory.clear();
  for (const Touch& change : outcome.changes) {
    outcome.memory += fmt::format("{}{} = {}", outcome.memory.empty() ? "" : ", ",
                                  name_of(change.cell), name_of(change.after));
  }
  if (outcome.cells_changed > outcome.changes.size()) outcome.memory += ", ...";
}

std::string why_incomplete(const Exploration& search) {
  switch (search.limit) {
    case SearchLimit::none: break;
    case SearchLimit::threads:
      return fmt::format("{} threads are too many to search: the limit is {}, and 2 to 6 work best",
                         search.threads, search.allowed);
    case SearchLimit::states:
      return fmt::format("it stopped after {} states; try fewer threads, or raise --max-states",
                         search.allowed);
    case SearchLimit::depth:
      return "a schedule grew too long to keep in memory; try a shorter kernel";
    case SearchLimit::time:
      return with_remedy({fmt::format("it had not ended after {} s", search.allowed), Limit::time});
    case SearchLimit::interruption: return "it was interrupted";
  }
  return "";
}

}  // namespace

// A schedule applies to every launch, so a later launch's rerun is named by its number. That leaves
// the launches before it as they were.
Choices replay_of(const Finding& finding, const Settings& settings) {
  const Replay own{settings.launch, settings.schedule, settings.rerun};
  const auto& [launch, schedule, rerun] = finding.replay ? *finding.replay : own;
  const bool is_numbered = rerun != 0 && (launch != 1 || !finding.replay);
  const bool is_usual = settings.schedule.kind == Schedule::lockstep && !settings.schedule.weak;
  Choices all = !is_numbered ? schedule.choices()
                : is_usual   ? Choices{}
                             : settings.schedule.choices();
  if (launch != 0 && (is_numbered || schedule.kind == Schedule::replay))
    all.emplace(all.begin(), "launch", std::to_string(launch));
  if (is_numbered) all.emplace_back("rerun", std::to_string(rerun));
  if (is_numbered && !settings.weak_reruns) all.emplace_back("memory", "sc");
  return all;
}

void put_into_words(Record& record, const Settings& settings) {
  for (Finding& finding : record.findings) word_finding(finding, settings);
  for (Finding& finding : record.suppressed) word_finding(finding, settings);
  for (TraceStep& step : record.trace) word_step(step);
  for (ExploredOutcome& outcome : record.exploration.outcomes) word_outcome(outcome);
  record.exploration.reason = why_incomplete(record.exploration);
}

}  // namespace atomlab::sim
