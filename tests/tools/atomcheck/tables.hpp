// Reads the tables that list the programs under test.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace atomlab::test {

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

// The fields of each row under the heading.
inline std::vector<std::vector<std::string>> rows_of(const std::string& path) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string& line : split(support::read_file(path), '\n'))
    rows.push_back(split(line, '\t'));
  rows.erase(rows.begin());
  return rows;
}

}  // namespace atomlab::test
