#pragma once

#include <string>
#include <vector>

#include "harness/runner.hpp"
#include "sim/page.hpp"

namespace atomlab {

struct Backend {
  std::string name;  // "gpu", "sim", or "none" when nothing ran
  std::string device;
  std::string reason;
  std::string remedy;  // for a GPU that could not be used
};

struct Report {
  const Lesson* lesson;
  Backend backend;
  bool traced = false;
  std::vector<VariantResult> results;
  sim::Sources sources = {};
};

inline bool names_schedule(const Trial& trial, const Report& report) {
  return report.backend.name == "sim" &&
         (trial.schedule.kind != sim::Schedule::lockstep || trial.schedule.weak);
}

void print_variant_list(const Lesson& lesson);
void print_backend(const Backend& backend);
void print_all_terms();
void print_terms_of(const Report& report);  // only the terms that the report uses
void print_report(const Report& report);
void print_brief_report(const Report& report);
std::string to_json(const Report& report);
html::Page to_page(const Report& report);

}  // namespace atomlab
