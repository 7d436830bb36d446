#include "support/files.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

namespace atomlab::support {
namespace {

[[noreturn]] void refuse(const char* verb, const std::string& path, int cause) {
  throw FileError(std::string("cannot ") + verb + " " + path + ": " + std::strerror(cause));
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

}  // namespace

std::string read_file(const std::string& path) {
  if (is_folder(path)) refuse("read", path, EISDIR);
  const std::ifstream file(path, std::ios::binary);
  if (!file) refuse("read", path, errno);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

bool is_open_stream(const std::string& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/stderr" ||
         path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

void write_file(const std::string& path, const std::string& content) {
  std::ofstream file;
  if (is_open_stream(path)) std::fflush(nullptr);
  if (path != "-")
    file.open(path, std::ios::binary | (is_open_stream(path) ? std::ios::app : std::ios::trunc));
  std::ostream& stream = path == "-" ? std::cout : file;
  if (!(stream << content << std::flush)) refuse("write", path, errno);
}

void require_writable(const std::string& path) {
  if (path == "-") return;
  if (path.starts_with("--")) {
    throw FileError("a file name is missing before " + path + "; if that is the name, write ./" +
                    path);
  }
  if (is_folder(path)) refuse("write", path, EISDIR);
  if (access(path.c_str(), W_OK) == 0) return;
  if (errno != ENOENT || path.empty()) refuse("write", path, errno);
  const auto folder = std::filesystem::absolute(path).parent_path();
  if (access(folder.c_str(), W_OK) != 0) refuse("write", path, errno);
}

}  // namespace atomlab::support
