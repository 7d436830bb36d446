// How atomcheck and the judge talk to the program that they run. Both ends come from one build, so
// the format is private: each member in turn, with no names.
#pragma once

#include <string>
#include <string_view>

#include "sim/record.hpp"
#include "sim/settings.hpp"
#include "sim/sources.hpp"

namespace atomlab::sim {

// The paths of two files: the program's CheckRequest, and where it is to save its Record.
inline constexpr const char* settings_variable = "ATOMLAB_SIM_SETTINGS";
inline constexpr const char* record_variable = "ATOMLAB_SIM_RECORD";

// A process that the program starts keeps no record. If it launches a kernel, it leaves a file with
// the record's path and this ending.
inline constexpr const char* child_suffix = ".child";

struct CheckRequest {
  Settings settings;
  Sources::Files sources;  // as they were compiled
};

std::string encode(const CheckRequest& request);
std::string encode(const Record& record);

// These throw std::runtime_error if the bytes are cut short or left over.
CheckRequest decode_request(std::string_view bytes);
Record decode_record(std::string_view bytes);

}  // namespace atomlab::sim
