#pragma once

#include <string>

namespace atomlab::sim {

struct SourceLine {
  std::string file;
  int line = 0;  // 0 if unknown

  auto operator<=>(const SourceLine&) const = default;
  std::string text() const { return line == 0 ? "" : file + ":" + std::to_string(line); }
};

}  // namespace atomlab::sim
