#include <string_view>

#include "atomcheck/compile.hpp"
#include "sim/library_files.hpp"
#include "support/files.hpp"

namespace atomlab::atomcheck {
namespace {

// An executable holds its PTX as text, with a line for each file: .file<tab>1 "PATH"
std::vector<std::string> files_named_in_ptx(std::string_view executable) {
  constexpr std::string_view directive = "\n.file\t";
  std::vector<std::string> files;
  for (std::size_t at = 0; (at = executable.find(directive, at)) != std::string_view::npos;) {
    at += directive.size();
    const std::string_view line = executable.substr(at, executable.find('\n', at) - at);
    const std::size_t open = line.find('"');
    const std::size_t close = line.rfind('"');
    if (open != close) files.emplace_back(line.substr(open + 1, close - open - 1));
  }
  return files;
}

}  // namespace

sim::Sources read_compiled_sources(const Build& build) {
  const sim::Sources on_disk;
  sim::Sources::Files files;
  for (const std::string& file : files_named_in_ptx(support::read_file(build.executable()))) {
    if (!sim::is_library_file(file))
      files[file] = files[build.restore_paths(file)] = on_disk.lines(file);
  }
  return sim::Sources(std::move(files));
}

}  // namespace atomlab::atomcheck
