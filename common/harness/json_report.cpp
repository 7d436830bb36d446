#include <map>
#include <nlohmann/json.hpp>

#include "harness/report.hpp"
#include "sim/json.hpp"
#include "support/outputs.hpp"

namespace atomlab {
namespace {

using Json = nlohmann::json;

void add_value(Json& object, const std::string& name, const auto& value) { object[name] = value; }

void add_value(Json& object, const std::string& name, const List& list) {
  object[name] = list.first;
  if (list.size > list.first.size()) object[name + "_size"] = list.size;
}

Json json_of(const Facts& facts) {
  Json object = Json::object();
  for (const Fact& fact : facts) {
    std::visit([&](const auto& value) { add_value(object, fact.name, value); }, fact.value);
  }
  return object;
}

Json json_of(const Trial& trial) {
  Json object{{"verdict", to_text(trial.verdict)},
              {"parameters", trial.numbers},
              {"observed", json_of(trial.outcome.observed)},
              {"gold", json_of(trial.gold)},
              {"violations", trial.outcome.violations},
              {"findings", sim::json_of(trial.findings)},
              {"runs", trial.runs},
              {"histogram", Json::array()}};
  if (!trial.outcome.wanted.empty()) object["wanted"] = json_of(trial.outcome.wanted);
  for (const Facts* facts : {&trial.gold, &trial.outcome.observed}) {
    if (!facts->empty() && facts->front().name == "final")
      object["quantity"] = facts->front().label;
  }
  if (trial.verdict == Verdict::skipped) object["reason"] = trial.skip_reason;
  for (const Tally& tally : trial.histogram) {
    Json row = json_of(Facts{tally.final});
    row.update({{"verdict", to_text(tally.verdict)}, {"count", tally.count}});
    object["histogram"].push_back(row);
  }
  return object;
}

Json json_of(const Explored& explored, const sim::Exploration& exploration) {
  Json object = sim::json_of(exploration);
  for (const std::vector<Trial>& group : explored.groups) {
    std::map<Verdict, Json> outcomes;
    for (const Trial& trial : group) {
      Json& outcome = outcomes[trial.verdict];
      if (outcome.is_null()) {
        outcome = json_of(Facts{trial.outcome.observed.front()});
        outcome.update({{"verdict", to_text(trial.verdict)}, {"schedule", trial.schedule.name()}});
      }
      outcome["cases"].push_back(
          {{"observed", json_of(trial.outcome.observed)}, {"schedule", trial.schedule.name()}});
    }
    for (const auto& [verdict, outcome] : outcomes) object["outcomes"].push_back(outcome);
  }
  return object;
}

Json json_of(const VariantResult& result, const Report& report) {
  const Trial& trial = result.trial;
  Json object = json_of(trial);
  const Variant& variant = *result.variant;
  object.update({{"name", variant.name}, {"racy", variant.kind == Kind::racy}});
  if (result.larger) object["larger"] = json_of(*result.larger);
  if (report.backend.name == "sim") {
    object.update({{"schedule", trial.schedule.name()},
                   {"memory", trial.schedule.memory()},
                   {"counts", sim::json_of(trial.record.counts)}});
    if (trial.schedule.uses_seed()) object["seed"] = trial.schedule.seed;
  }
  if (report.traced) object["trace"] = sim::json_of(trial.record.trace);
  if (result.explored) object["exploration"] = json_of(*result.explored, trial.record.exploration);
  return object;
}

}  // namespace

std::string to_json(const Report& report) {
  Json object{{"sample", report.lesson->name},           {"title", report.lesson->title},
              {"backend", report.backend.name},          {"device", report.backend.device},
              {"backend_reason", report.backend.reason}, {"variants", Json::array()}};
  for (const VariantResult& result : report.results)
    object["variants"].push_back(json_of(result, report));
  return support::json_text(std::move(object));
}

}  // namespace atomlab
