#include "support/terminal.hpp"

#include <unistd.h>

#include <cstdlib>
#include <sstream>

namespace atomlab::support {

Painter::Painter(std::FILE* stream) {
  const char* no_colour = std::getenv("NO_COLOR");
  enabled_ = isatty(fileno(stream)) != 0 && (no_colour == nullptr || *no_colour == '\0');
}

std::string Painter::operator()(Colour colour, const std::string& text) const {
  if (!enabled_) return text;
  return "\033[" + std::to_string(static_cast<int>(colour)) + "m" + text + "\033[0m";
}

std::string wrap(const std::string& text, std::size_t indent) {
  std::istringstream words(text);
  std::string wrapped;
  std::size_t column = indent;
  for (std::string word; words >> word; column += word.size()) {
    if (column > indent && column + 1 + word.size() > line_width) {
      wrapped += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      wrapped += ' ';
      ++column;
    }
    wrapped += word;
  }
  return wrapped;
}

Progress::~Progress() {
  if (line_open_) std::fputs("\r\033[K", stderr);
}

void Progress::update(const std::string& status) {
  if (Clock::now() < next_) return;
  line_open_ = isatty(STDERR_FILENO) != 0;
  std::fprintf(stderr, line_open_ ? "\r\033[K%s" : "%s\n", status.c_str());
  next_ = Clock::now() + std::chrono::milliseconds(line_open_ ? 200 : 5000);
}

}  // namespace atomlab::support
