#include "report/status_line.hpp"

#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "report/names.hpp"

namespace atomlab::sim {
namespace {

constexpr std::chrono::milliseconds between_texts{200};
constexpr std::chrono::milliseconds between_drawings{1};  // for a flood of tiny launches
constexpr std::size_t longest_kernel_name = 32;

bool owns_a_terminal() {
  const char* kind = std::getenv("TERM");
  if (isatty(STDERR_FILENO) == 0 || (kind != nullptr && std::string_view(kind) == "dumb"))
    return false;
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground < 0 || foreground == getpgrp();
}

// Not through stdio, which the program may have told to buffer.
void write_to_terminal(std::string_view bytes) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, bytes.data(), bytes.size());
}

std::string status_text(const Status& status) {
  std::string kernel = short_kernel_name(demangle(std::string(status.kernel)));
  if (kernel.size() > longest_kernel_name)
    kernel = "..." + kernel.substr(kernel.size() - longest_kernel_name);
  using std::to_string;
  return " [" + kernel + ", launch " + to_string(status.launch) + ": " +
         (status.max_states != 0 ? to_string(status.states) + " of at most " +
                                       to_string(status.max_states) + " states]"
                                 : to_string(status.blocks_ended) + " of " +
                                       to_string(status.blocks) + " blocks done]");
}

}  // namespace

void StatusLine::show(const Status& status) {
  const Clock::time_point now = Clock::now();
  if (now >= next_text_) {
    next_text_ = now + between_texts;
    text_ = owns_a_terminal() ? status_text(status) : "";
  } else if (is_shown_ || now - drawn_at_ < between_drawings) {
    return;
  }
  if (text_.empty()) return;
  // Erase to the right and save the cursor; write with no wrapping; restore both.
  write_to_terminal("\033[K\0337\033[?7l" + text_ + "\033[?7h\0338");
  drawn_at_ = now;
  is_shown_ = true;
}

void StatusLine::hide() {
  if (std::exchange(is_shown_, false)) write_to_terminal("\033[K");
}

}  // namespace atomlab::sim
