// Verdicts as text for a terminal, and as JSON.
#pragma once

#include <string>
#include <vector>

#include "exercises/classroom.hpp"
#include "support/terminal.hpp"

namespace atomlab::exercises {

std::string short_path(const std::string& file);
// Control characters in a learner's text must not reach the terminal.
std::string printable(std::string text);

std::string status_row(const Verdict& verdict, const support::Painter& paint);
std::string notes_text(const Verdict& verdict, const support::Painter& paint);
// What is wrong with an unsolved exercise, and then its hint or how to ask for that.
std::string failure_text(const Verdict& verdict, std::size_t hints, const support::Painter& paint);
// The score, any notes, and what is wrong with the next exercise that is unsolved.
std::string closing_text(const std::vector<Verdict>& verdicts, std::size_t hints,
                         const support::Painter& paint);

std::string to_json(const std::vector<Verdict>& verdicts, std::size_t hints);
// `complete` is false if some students were not reached.
std::string class_to_json(const std::vector<Student>& students, bool complete);

}  // namespace atomlab::exercises
