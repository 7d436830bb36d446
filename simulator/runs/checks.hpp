// The analyses that make findings, as one set of listeners.
#pragma once

#include "checks/faults.hpp"
#include "checks/races/detector.hpp"
#include "checks/undefined/undefined_values.hpp"

namespace atomlab::sim {

struct Checks {
  Checks(Findings& findings, WrittenMemory& written, const Settings& settings)
      : faults(findings, recent), races(findings, settings, recent), undefined(findings, written) {}

  std::vector<Listener*> listeners() { return {&faults, &recent, &races, &undefined}; }

  RecentAccesses recent;
  FaultExplainer faults;
  RaceDetector races;
  UndefinedValues undefined;
};

}  // namespace atomlab::sim
