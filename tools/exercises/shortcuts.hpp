// Was a right answer really worked out by many threads? Each check says why not, or returns "".
#pragma once

#include <string>
#include <vector>

#include "exercises/catalogue.hpp"
#include "sim/record.hpp"

namespace atomlab::exercises {

std::string too_little_on_the_device(const sim::Counts& counts, std::size_t items);
// No thread may make nearly as many loads as there are items. In a design of the learner's own, no
// thread may make most of the loads.
std::string too_few_threads(const std::vector<sim::TraceStep>& trace, std::size_t items,
                            bool is_own_design);
std::string only_one_block(const std::vector<sim::TraceStep>& trace);
std::string not_written_by_kernels(const std::vector<sim::TraceStep>& trace, const Answer& answer,
                                   bool host_may_rescale);

}  // namespace atomlab::exercises
