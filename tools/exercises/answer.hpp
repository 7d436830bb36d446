#pragma once

#include <string>

#include "exercises/catalogue.hpp"

namespace atomlab::exercises {

// The numbers on each line that starts with "answer:". A word that is no number becomes NaN.
Answer parse_answer(const std::string& output);

bool agree(const Answer& yours, const Answer& expected, double tolerance);

// With long lists cut short, around the first place at which they differ from `other`.
std::string answer_text(const Answer& answer, const Answer& other);

// What the cut lists do not show of the first line that differs: where, and whether only in order.
std::string difference_text(const Answer& yours, const Answer& expected);

}  // namespace atomlab::exercises
