#include "checks/streams/host_trace.hpp"

#include <execinfo.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <memory>
#include <regex>
#include <sstream>

#include "types/library_files.hpp"

namespace atomlab::sim {
namespace {

// The first object is the executable.
Word load_address() {
  Word address = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* result) {
        *static_cast<Word*>(result) = object->dlpi_addr;
        return 1;
      },
      &address);
  return address;
}

// addr2line comes with the linker. It prints "FILE:LINE" for each address and each inlined call.
SourceLine look_up(const std::vector<Word>& addresses) {
  std::ostringstream command;
  command << "addr2line -i -e /proc/" << getpid() << "/exe 2>/dev/null </dev/null" << std::hex;
  for (const Word address : addresses) command << ' ' << address - load_address();
  // NOLINTNEXTLINE(bugprone-command-processor, cert-env33-c): it holds no text but the above
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.str().c_str(), "r"), pclose);
  const std::regex place("(.*):([1-9][0-9]{0,8})( .*)?\n");
  for (std::array<char, 8192> text{};
       pipe && std::fgets(text.data(), text.size(), pipe.get()) != nullptr;) {
    std::cmatch parts;
    if (!std::regex_match(text.data(), parts, place)) continue;
    const std::string file = parts[1];
    const bool is_generated = file.ends_with(".stub.c") || file == "??";
    if (!is_generated && !is_library_file(file)) return {file, std::stoi(parts[2])};
  }
  return {};
}

}  // namespace

HostTrace HostTrace::from(const void* resumes_at, bool is_return_address) {
  std::array<void*, 32> frames{};
  void** const end = frames.data() + backtrace(frames.data(), frames.size());
  HostTrace trace;
  trace.addresses_.push_back(reinterpret_cast<Word>(resumes_at) - Word{is_return_address});
  void** const first = std::find(frames.data(), end, resumes_at);
  for (void** frame = first == end ? end : first + 1; frame != end; ++frame)
    trace.addresses_.push_back(reinterpret_cast<Word>(*frame) - 1);
  return trace;
}

SourceLine HostTrace::line() const {
  static auto& known = *new std::map<std::vector<Word>, SourceLine>;  // used during exit
  const auto [entry, is_new] = known.try_emplace(addresses_);
  if (is_new && !addresses_.empty()) entry->second = look_up(addresses_);
  return entry->second;
}

}  // namespace atomlab::sim
