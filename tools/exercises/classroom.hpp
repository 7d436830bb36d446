// Marks a folder that has one subfolder for each student.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "exercises/judge.hpp"

namespace atomlab::exercises {

struct Student {
  std::string name;
  std::vector<Verdict> verdicts;

  std::size_t solved() const { return std::ranges::count_if(verdicts, &Verdict::solved); }
};

struct MarkFiles {
  std::optional<std::string> csv;
  std::optional<std::string> json;
};

// In order of name. Throws support::FileError if there is none.
std::vector<std::filesystem::path> student_folders(const std::filesystem::path& folder);

// Reports progress on standard error, and returns whether everyone solved everything. If it is
// interrupted, the files keep the students who were marked.
bool mark_class(const std::vector<std::filesystem::path>& folders, const Assignment& assignment,
                const MarkFiles& files);

}  // namespace atomlab::exercises
