#pragma once

#include <string>

#include "sim/record.hpp"

namespace atomlab::sim {

// What a user is told about a finding. All but the message may be empty.
struct Advice {
  std::string message;
  std::string why;
  std::string fix;
  std::string lesson;
};

// Names the cell and the two accesses.
std::string race_message(const std::vector<Site>& sites, const Diagnosis& diagnosis);

// Reads only the finding's diagnosis, its kernel, its count, and the typed members of its sites.
Advice advise(const Finding& finding);

}  // namespace atomlab::sim
