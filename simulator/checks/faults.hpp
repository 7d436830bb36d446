#pragma once

#include "checks/findings.hpp"
#include "checks/recent_accesses.hpp"

namespace atomlab::sim {

// Turns the machine's faults, such as a bad address or a stuck loop, into findings.
class FaultExplainer : public Listener {
 public:
  FaultExplainer(Findings& findings, RecentAccesses& recent)
      : findings_(findings), recent_(recent) {}
  void on_launch(const Launch& launch) override { launch_ = &launch; }
  void on_fault(const Fault& fault) override;

 private:
  Findings& findings_;
  RecentAccesses& recent_;
  const Launch* launch_ = nullptr;
};

}  // namespace atomlab::sim
