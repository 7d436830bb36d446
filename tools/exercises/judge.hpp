#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "exercises/atomics_cap.hpp"
#include "exercises/catalogue.hpp"
#include "exercises/trials.hpp"
#include "sim/report.hpp"

namespace atomlab::exercises {

struct Verdict {
  const Exercise* exercise = nullptr;
  std::string file;
  std::string status = "solved";  // or the first reason why not, from docs/reference/exercises.md
  std::string detail;
  std::vector<sim::Explained> findings;  // suppressed ones too; those that fail it come first
  std::optional<Trial> failed_trial;
  std::vector<AtomicsOnLine> atomics;  // if there were too many
  std::vector<sim::Explained> notes;   // the warnings that a solved exercise was forgiven
  sim::Sources sources;                // as they were judged

  bool solved() const { return status == "solved"; }
  bool missing() const { return status == "missing"; }
};

// What is to be judged, and how patiently.
struct Assignment {
  std::vector<const Exercise*> exercises;
  int timeout_seconds = 30;  // for each run
};

// `folder` is a copy of the repository, or of its samples folder.
std::string file_of(const Exercise& exercise, const std::filesystem::path& folder);

// Throws atomcheck::Failure if nothing can be judged here, as when there is no nvcc, and another
// exception if only this file could not be, as when nvcc was killed.
Verdict judge(const Exercise& exercise, const std::string& file, int timeout_seconds);

// The same for work that must go on: trouble with this one file gives the status "not-judged".
Verdict try_to_judge(const Exercise& exercise, const std::string& file, int timeout_seconds);

// Judges up to the first unsolved exercise, and again each time that a file is saved. Returns once
// all are solved.
void watch(const std::filesystem::path& folder, const Assignment& assignment, std::size_t hints);

}  // namespace atomlab::exercises
