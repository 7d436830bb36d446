#pragma once

#include "sim/record.hpp"

namespace atomlab::sim {

// Fills in the words of a record's findings, trace and exploration, from their typed members.
void put_into_words(Record& record, const Settings& settings = {});

// What runs a finding again, which was made under these settings.
Choices replay_of(const Finding& finding, const Settings& settings);
inline std::string own_flags(const Settings& settings) { return as_flags(replay_of({}, settings)); }

}  // namespace atomlab::sim
