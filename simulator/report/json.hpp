// The simulator's results as they appear in JSON reports and in the page.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sim/record.hpp"

namespace atomlab::sim {

void to_json(nlohmann::json& json, const Finding& finding);
void to_json(nlohmann::json& json, const TraceStep& step);
void to_json(nlohmann::json& json, const Exploration& exploration);
void to_json(nlohmann::json& out, const StateGraph& graph);
void to_json(nlohmann::json& json, const Counts& counts);
void to_json(nlohmann::json& json, const FailedCall& call);

}  // namespace atomlab::sim
