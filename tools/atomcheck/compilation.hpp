// What is to be compiled, and how: the part of a command line that nvcc would take too.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/device_model.hpp"

namespace atomlab::atomcheck {

struct Compilation {
  struct Macro {
    std::string text;  // NAME or NAME=VALUE
    bool is_defined = true;
  };

  std::vector<std::string> files;  // sources, objects and libraries
  std::vector<std::string> includes;
  std::vector<std::string> system_includes;
  std::vector<std::string> read_first;  // headers
  std::vector<Macro> macros;
  std::vector<std::string> library_folders;
  std::vector<std::string> host_flags;
  std::vector<std::string> link_flags;
  std::vector<std::string> nvcc_flags;  // spelled by this program, and never by the user
  std::string standard = "c++17";
  std::optional<unsigned> architecture;  // if a flag named one
  bool has_special_features = false;     // as sm_90a has
  bool is_relocatable = false;
  bool is_all_cuda = false;  // whatever the files' names say
  std::optional<std::string> host_compiler;
  std::optional<std::string> nvcc;
  std::int64_t seconds = 600;

  unsigned target() const { return architecture.value_or(sim::default_device.architecture); }
};

// Moves nvcc's flags into the compilation, and returns the other arguments. Those in
// `with_value` are followed by a value, which is left alone. Throws Failure.
std::vector<std::string> take_nvcc_flags(const std::vector<std::string>& arguments,
                                         const std::vector<std::string>& with_value,
                                         Compilation& compilation);

}  // namespace atomlab::atomcheck
