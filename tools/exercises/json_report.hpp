#pragma once

#include <string>
#include <vector>

#include "exercises/classroom.hpp"
#include "exercises/judge.hpp"

namespace atomlab::exercises {

std::string to_json(const std::vector<Verdict>& verdicts, std::size_t hints);
// `complete` is false if some students were not reached.
std::string class_to_json(const std::vector<Student>& students, bool complete);

}  // namespace atomlab::exercises
