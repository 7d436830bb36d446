#pragma once

#include <chrono>
#include <cstdio>
#include <string>

namespace atomlab::support {

enum class Colour { bold = 1, dim = 2, red = 31, green = 32, yellow = 33, magenta = 35, cyan = 36 };

// Colours text only when the stream is a terminal and NO_COLOR is not set.
class Painter {
 public:
  explicit Painter(std::FILE* stream);
  std::string operator()(Colour colour, const std::string& text) const;

 private:
  bool enabled_;
};

inline constexpr std::size_t line_width = 100;

// Breaks `text`, which starts at column `indent`, into lines that continue at that column.
std::string wrap(const std::string& text, std::size_t indent);

// Reports on standard error once a job has taken a second: in place on a terminal, and as an
// occasional line otherwise.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();
  void update(const std::string& status);

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
  bool line_open_ = false;
};

}  // namespace atomlab::support
