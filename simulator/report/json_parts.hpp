// What a page shares with a JSON report.
#pragma once

#include <nlohmann/json.hpp>

#include "sim/json.hpp"

namespace atomlab::sim {

nlohmann::json index_json(const Cell& cell);
nlohmann::json json_without_lanes(const TraceStep& step);
nlohmann::json json_of(const StateGraph& graph);

}  // namespace atomlab::sim
