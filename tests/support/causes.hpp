#pragma once

#include <ostream>
#include <set>

#include "sim/diagnosis.hpp"

namespace atomlab::sim {

inline void PrintTo(Cause cause, std::ostream* out) { *out << traits_of(cause).name; }

}  // namespace atomlab::sim

namespace atomlab::test {

using sim::Cause;
using Causes = std::set<Cause>;

template <class Findings>
Causes causes_in(const Findings& findings) {
  Causes causes;
  for (const auto& finding : findings) causes.insert(finding.diagnosis.cause);
  return causes;
}

}  // namespace atomlab::test
