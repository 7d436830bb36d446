// The simulator's results as text for a terminal.
#pragma once

#include <string>
#include <vector>

#include "sim/record.hpp"
#include "sim/sources.hpp"
#include "support/terminal.hpp"

namespace atomlab::sim {

std::string trace_table(const std::vector<TraceStep>& trace, const Sources& sources,
                        const support::Painter& paint);

// As a compiler would put it, with the source lines, the cause and the fix.
std::string finding_report(const Finding& finding, const Sources& sources,
                           const support::Painter& paint);
// The same in one sentence.
std::string finding_summary(const Finding& finding);

// Says that the findings in one of Record::unread_sources may be ones that comments suppress.
std::string unread_source_note(const std::string& file);

}  // namespace atomlab::sim
