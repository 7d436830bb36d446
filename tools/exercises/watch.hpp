#pragma once

#include <filesystem>

#include "exercises/judge.hpp"

namespace atomlab::exercises {

// Judges up to the first unsolved exercise, and again each time that a file is saved. Returns once
// all are solved.
void watch(const std::filesystem::path& folder, const Assignment& assignment, std::size_t hints);

}  // namespace atomlab::exercises
