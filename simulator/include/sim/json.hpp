// The simulator's results as they appear in JSON reports.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sim/report.hpp"

namespace atomlab::sim {

ATOMLAB_EXPORT nlohmann::json json_of(const std::vector<Explained>& findings);
ATOMLAB_EXPORT nlohmann::json json_of(const std::vector<TraceStep>& trace);
ATOMLAB_EXPORT nlohmann::json json_of(const Exploration& exploration);
ATOMLAB_EXPORT nlohmann::json json_of(const Counts& counts);
ATOMLAB_EXPORT nlohmann::json json_of(const std::vector<FailedCall>& calls);

}  // namespace atomlab::sim
