// A StateGraph as docs/reference/game.md describes it. Its long lists hold arrays, which are far
// shorter than objects.

#include <nlohmann/json.hpp>

#include "report/json.hpp"
#include "report/names.hpp"

namespace atomlab::sim {
namespace {

using nlohmann::json;

std::string spelled(const std::vector<Turn>& turns) {
  const std::string name = Schedule{.kind = Schedule::replay, .turns = turns}.name();
  return name.substr(name.find(':') + 1);
}

json event_json(const StateGraph::Event& event) {
  if (!event.cell) return json::array({event.thread, event.place});
  json all = json::array({event.thread, event.place, *event.cell, name_of(event.before),
                          name_of(event.after), int{event.failed}, int{event.is_stale}});
  for (const Value& operand : event.operands) all.push_back(name_of(operand));
  return all;
}

json state_json(const StateGraph::State& state) {
  json threads = json::array(), memory = json::array(), moves = json::array();
  for (const auto& [pose, place] : state.threads) threads.push_back(json::array({pose, place}));
  for (const Value& value : state.memory) memory.push_back(name_of(value));
  for (const StateGraph::Move& move : state.moves) {
    json events = json::array();
    for (const StateGraph::Event& event : move.events) events.push_back(event_json(event));
    moves.push_back(
        json::array({move.turns.at(0).thread, move.to, spelled(move.turns), std::move(events)}));
  }
  json all{
      {"threads", std::move(threads)}, {"memory", std::move(memory)}, {"moves", std::move(moves)}};
  if (state.ending) all["ending"] = *state.ending;
  return all;
}

}  // namespace

void to_json(json& out, const StateGraph& graph) {
  out = {{"weak", graph.is_weak}, {"opening", spelled(graph.opening)}};
  for (const char* list : {"threads", "cells", "places", "states", "endings"})
    out[list] = json::array();
  for (const ThreadPlace& thread : graph.threads) out["threads"].push_back(name_of(thread));
  for (const Cell& cell : graph.cells)
    out["cells"].push_back(name_in_grid(cell, graph.threads.back().block.number + 1));
  for (const auto& [file, line, what] : graph.places) {
    out["places"].push_back({{"file", file},
                             {"line", line},
                             {"access", access_name(what)},
                             {"operation", name_of(what)},
                             {"short_operation", short_name_of(what)}});
  }
  for (const StateGraph::State& state : graph.states) out["states"].push_back(state_json(state));
  for (const auto& [end, output, is_wrong, judgement] : graph.endings) {
    out["endings"].push_back({{"end", name_of(end)},
                              {"output", output},
                              {"wrong", is_wrong ? json(*is_wrong) : json()},
                              {"judgement", judgement}});
  }
}

}  // namespace atomlab::sim
