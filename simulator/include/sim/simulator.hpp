// How a program that knows of the simulator steers it. Other programs need none of this.
#pragma once

#include <optional>
#include <string>

#include "sim/record.hpp"
#include "sim/settings.hpp"

namespace atomlab::sim {

bool is_built_in();

// Sends the CUDA calls that follow to the simulator, or to the real runtime. Choose before the
// first <<<launch>>> or use of a __managed__ variable, because nvcc's code remembers those.
void use_simulator(bool simulated);
bool uses_simulator();

// Starts a new record, and forgets any error that an earlier kernel left.
void begin_record(const Settings& settings);
Record current_record();

// The name by which reports call an allocation, and the byte that they are to read as "unset", if
// the program fills it with one of its own. Does nothing on a GPU.
void name_allocation(const void* pointer, const std::string& name,
                     std::optional<unsigned char> unset_byte = {},
                     std::optional<unsigned> element_bytes = {}, std::optional<Type> element = {});

}  // namespace atomlab::sim
