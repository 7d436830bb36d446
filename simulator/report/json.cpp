#include "report/json.hpp"

#include <nlohmann/json.hpp>

#include "report/names.hpp"

namespace atomlab::sim {
namespace {

using Json = nlohmann::json;

void add_operation_keys(Json& json, const Operation& what) {
  json["mode"] = what.access == AccessKind::atomic ? Json(atomic_name(what.mode)) : Json();
  json["order"] = name_of(what.order);
  json["scope"] = name_of(what.scope);
  json["volatile"] = what.is_volatile;
}

void add_cell_keys(Json& json, const Cell& cell) {
  const std::optional<std::uint64_t> index = cell.index();
  json["region"] = cell.region;
  json["space"] = name_of(cell.space);
  json["offset"] = cell.offset;
  json["size"] = cell.size;
  json["is_element"] = cell.is_element;
  json["index"] = index && cell.offset >= 0 ? Json(*index) : Json();
}

Json site_json(const Site& site) {
  Json json{{"file", site.file},
            {"line", site.line},
            {"access", site.access},
            {"thread", site.thread},
            {"block_number", site.who.block.number},
            {"thread_number", site.who.thread.number},
            {"block_idx", site.who.block.coordinates},
            {"thread_idx", site.who.thread.coordinates}};
  add_operation_keys(json, site.what);
  if (!site.agent) return json;
  for (const char* key : {"block_number", "thread_number", "block_idx", "thread_idx"})
    json[key] = nullptr;
  const auto& [kind, name, stream, in_graph] = *site.agent;
  json["party"] = std::array{"kernel", "call", "host"}.at(kind);
  json["name"] = name;
  json["stream"] = kind == Agent::host ? Json() : Json(stream.number);
  return json;
}

Json lane_json(const TraceLane& lane) {
  Json json;
  json["lane"] = lane.lane;
  json["cell"] = lane.cell;
  json["before"] = lane.before;
  json["after"] = lane.after;
  if (lane.touch) {
    add_cell_keys(json, lane.touch->cell);
    json["changed"] = lane.touch->before.bits != lane.touch->after.bits;
    json["failed"] = lane.failed;
  }
  if (lane.newest) json["missed"] = lane.missed;
  return json;
}

}  // namespace

void to_json(Json& json, const Finding& finding) {
  const Diagnosis& found = finding.diagnosis;
  json = {{"kind", finding.kind},
          {"severity", finding.severity},
          {"kernel", finding.kernel},
          {"message", finding.message},
          {"why", finding.why},
          {"fix", finding.fix},
          {"lesson", finding.lesson},
          {"count", finding.count},
          {"cause", traits_of(found.cause).name},
          {"kernel_went_on", found.kernel_went_on},
          {"replay", finding.flags},
          {"in_first_run", !finding.replay},
          {"cell", nullptr},
          {"sites", Json::array()}};
  if (found.cell) add_cell_keys(json["cell"], *found.cell);
  Finding::for_each_site(finding, [&](const Site& site, const char* role) {
    json["sites"].emplace_back(site_json(site))["role"] = role;
  });
  if (finding.link) {
    json["link"] = {{"writer_lacks", name_of(finding.link->writer)},
                    {"reader_lacks", name_of(finding.link->reader)}};
    add_cell_keys(json["link"]["cell"], finding.link->cell);
  }
}

void to_json(Json& json, const TraceStep& step) {
  json = {{"step", step.step},
          {"folded_before", step.folded_before},
          {"follows_unseen_change", step.follows_unseen_change},
          {"launch", step.launch},
          {"kernel", step.kernel},
          {"block", step.block},
          {"warp", step.warp},
          {"file", step.file},
          {"line", step.line},
          {"access", step.access},
          {"operation", step.operation},
          {"short_operation", short_name_of(step.what)}};
  add_operation_keys(json, step.what);
  if (step.stale)
    json["stale"] = {{"why", step.stale->why}, {"missed", site_json(step.stale->missed)}};
  Json& lanes = json["lanes"] = Json::array();
  for (const TraceLane& lane : step.lanes) lanes.push_back(lane_json(lane));
}

void to_json(Json& json, const Exploration& exploration) {
  json = {{"launch", exploration.launch},     {"kernel", exploration.kernel},
          {"complete", exploration.complete}, {"reason", exploration.reason},
          {"states", exploration.states},     {"outcomes", Json::array()}};
  if (exploration.graph) json["graph"] = *exploration.graph;
  for (const ExploredOutcome& outcome : exploration.outcomes) {
    json["outcomes"].push_back({{"schedule", outcome.schedule},
                                {"ending", outcome.ending},
                                {"memory", outcome.memory},
                                {"output", outcome.output}});
  }
}

void to_json(Json& json, const Counts& counts) {
  json = {{"launches", counts.launches},
          {"threads", counts.threads},
          {"accesses", counts.accesses},
          {"global_atomics", counts.global_atomics},
          {"shared_atomics", counts.shared_atomics}};
}

void to_json(Json& json, const FailedCall& call) {
  json = {{"name", call.name}, {"error", call.error}};
}

}  // namespace atomlab::sim
