#pragma once

#include <stdexcept>
#include <string>

namespace atomlab::support {

struct FileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// These throw FileError, with the path and the cause. To write_file, "-" is standard output.
std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& content);

// "-", or a name such as /dev/stdout for a stream that is open already. Writing adds to its end.
bool is_open_stream(const std::string& path);

// Refuses a path that write_file could not write, before the work is done, and changes nothing.
void require_writable(const std::string& path);

}  // namespace atomlab::support
