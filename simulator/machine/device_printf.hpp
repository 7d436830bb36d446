#pragma once

#include <functional>
#include <string>

#include "ptx/instruction.hpp"

namespace atomlab::sim {

// Reads an unsigned value of `size` bytes from the device.
using ReadDevice = std::function<Word(Word address, unsigned size)>;

std::string read_device_string(const ReadDevice& read, Word address);

// Appends what a device printf prints, and returns how many arguments it took.
int format_device_printf(const ReadDevice& read, Word format, Word arguments, std::string& output);

}  // namespace atomlab::sim
