#include <algorithm>
#include <nlohmann/json.hpp>

#include "exercises/report.hpp"
#include "sim/json.hpp"
#include "support/outputs.hpp"

namespace atomlab::exercises {
namespace {

using Json = nlohmann::json;

Json json_of(const Verdict& verdict, std::size_t hints) {
  Json object{{"name", verdict.exercise->name()},
              {"file", verdict.file},
              {"solved", verdict.solved()},
              {"status", verdict.status},
              {"detail", verdict.detail},
              {"findings", sim::json_of(verdict.findings)},
              {"notes", sim::json_of(verdict.notes)},
              {"atomics_by_line", Json::array()},
              {"failed_run", nullptr}};
  for (const auto& [file, line, count] : verdict.atomics)
    object["atomics_by_line"].push_back({{"file", file}, {"line", line}, {"count", count}});
  if (const auto& trial = verdict.failed_trial) {
    object["failed_run"] = {{"input", trial->input},        {"schedule", trial->schedule.name()},
                            {"seed", trial->schedule.seed}, {"memory", trial->schedule.memory()},
                            {"yours", trial->yours},        {"expected", trial->expected},
                            {"right", trial->is_right}};
  }
  if (hints > 0) object["hints"] = verdict.exercise->first_hints(hints);
  return object;
}

Json marks_of(const std::vector<Verdict>& verdicts, std::size_t hints) {
  Json object{{"solved", std::ranges::count_if(verdicts, &Verdict::solved)},
              {"total", verdicts.size()}};
  for (const Verdict& verdict : verdicts) object["exercises"].push_back(json_of(verdict, hints));
  return object;
}

}  // namespace

std::string to_json(const std::vector<Verdict>& verdicts, std::size_t hints) {
  return support::json_text(marks_of(verdicts, hints));
}

std::string class_to_json(const std::vector<Student>& students, bool complete) {
  Json list = Json::array();
  std::size_t solved = 0;
  std::size_t total = 0;
  for (const Student& student : students) {
    list.push_back(marks_of(student.verdicts, 0));
    list.back()["student"] = student.name;
    solved += student.solved();
    total += student.verdicts.size();
  }
  return support::json_text(
      Json{{"solved", solved}, {"total", total}, {"complete", complete}, {"students", list}});
}

}  // namespace atomlab::exercises
