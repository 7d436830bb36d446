// A bulk copy reaches memory through the async proxy, and ordinary writes through the generic
// proxy. A barrier alone does not order such a write before a copy: some thread must run a
// fence.proxy.async between them. An access after the copy needs no fence, since the copy's
// completion implies one. Reads that precede the copy are not checked.
#pragma once

#include <set>
#include <unordered_map>

#include "checks/findings.hpp"
#include "checks/races/shadow.hpp"

namespace atomlab::sim {

// The fences that cover one state space.
class ProxyFences {
 public:
  ProxyFences(const Launch& launch, Findings& findings) : launch_(&launch), findings_(&findings) {}

  void add(const Lanes& lanes, HappensBefore& order);
  // Reports the writes to one side of a bulk copy that come before it with no fence between.
  void check(const Copy& copy, const Copy::Side& side, const WarpAccess::Where& where,
             HappensBefore& order);
  void forget(std::uint32_t block) { fences_.erase(block); }

 private:
  // A fence made by lanes that all had the same clock.
  struct Fence {
    Lanes lanes;
    Clock::Time time = 0;
    Clock known;
    bool lies_between(const Epoch& write, const Accessor& issuer) const;
  };
  const Fence* find_between(const Epoch& write, const Accessor& issuer) const;

  const Launch* launch_;
  Findings* findings_;
  std::unordered_map<std::uint32_t, std::vector<Fence>> fences_;  // by block, the oldest first
  std::set<std::pair<Pc, Pc>> reported_;
};

}  // namespace atomlab::sim
