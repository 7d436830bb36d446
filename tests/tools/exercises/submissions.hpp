// Makes the folders that learners hand in.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/command.hpp"
#include "support/files.hpp"

namespace atomlab::test {

namespace fs = std::filesystem;

inline const fs::path root = ATOMLAB_SOURCE_DIR;
inline const std::string judge = ATOMLAB_BINARY_DIR "/bin/exercises";
inline const std::string first_lesson = "00_lost_update";

struct Edit {
  std::string from;
  std::string to;
};

// `tree` is "samples" or "solutions".
inline std::string edited(const std::string& tree, const std::string& lesson,
                          const std::vector<Edit>& edits = {}) {
  std::string source = support::read_file(root / tree / lesson / "exercise.cu");
  for (const auto& [from, to] : edits) source.replace(source.find(from), from.size(), to);
  return source;
}

// Returns the file's path.
inline fs::path submit(const fs::path& samples, const std::string& lesson,
                       const std::string& source) {
  fs::create_directories(samples / lesson);
  support::write_file(samples / lesson / "exercise.cu", source);
  return samples / lesson / "exercise.cu";
}

}  // namespace atomlab::test
