// A StateGraph as docs/internals/site.md describes it. Its long lists hold arrays, which are far
// shorter than objects.

#include <nlohmann/json.hpp>

#include "report/json_parts.hpp"
#include "report/names.hpp"

namespace atomlab::sim {
namespace {

using Json = nlohmann::json;

Json event_json(const StateGraph::Event& event) {
  if (!event.cell) return Json::array({event.thread, event.place});
  Json all = Json::array({event.thread, event.place, *event.cell, name_of(event.before),
                          name_of(event.after), int{event.failed}, int{event.is_stale}});
  for (const Value& operand : event.operands) all.push_back(name_of(operand));
  return all;
}

Json state_json(const StateGraph::State& state) {
  Json threads = Json::array(), memory = Json::array(), moves = Json::array();
  for (const auto& [pose, place] : state.threads) threads.push_back(Json::array({pose, place}));
  for (const Value& value : state.memory) memory.push_back(name_of(value));
  for (const StateGraph::Move& move : state.moves) {
    Json events = Json::array();
    for (const StateGraph::Event& event : move.events) events.push_back(event_json(event));
    moves.push_back(
        Json::array({move.turns.at(0).thread, move.to, name_of(move.turns), std::move(events)}));
  }
  Json all{
      {"threads", std::move(threads)}, {"memory", std::move(memory)}, {"moves", std::move(moves)}};
  if (state.ending) all["ending"] = *state.ending;
  return all;
}

}  // namespace

Json json_of(const StateGraph& graph) {
  Json out = {{"weak", graph.is_weak}, {"opening", name_of(graph.opening)}};
  for (const char* list : {"threads", "cells", "places", "states", "endings"})
    out[list] = Json::array();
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
                              {"wrong", is_wrong ? Json(*is_wrong) : Json()},
                              {"judgement", judgement}});
  }
  return out;
}

}  // namespace atomlab::sim
