#pragma once

#include <string>

#include "sim/export.hpp"

namespace atomlab::sim {

// Whether a file that PTX names is a header of the system, of the C++ library or of a CUDA toolkit.
// The path alone decides, so the answer is the same on a machine that has none of them.
ATOMLAB_EXPORT bool is_library_file(const std::string& path);

}  // namespace atomlab::sim
