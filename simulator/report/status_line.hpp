#pragma once

#include <chrono>
#include <string>

#include "runs/simulator.hpp"

namespace atomlab::sim {

// Shows how far a long check has come, if standard error is a terminal. The text stands to the
// right of the cursor, which does not move, so hiding it leaves even an unfinished line as it was.
// Hide it before anything else may write.
class StatusLine {
 public:
  // A new check begins, and nothing is shown for its first seconds.
  void restart() {
    next_text_ = Clock::now() + quiet_time;
    text_.clear();
  }
  void show(const Status& status);
  void hide();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds quiet_time{2};

  Clock::time_point next_text_ = Clock::now() + quiet_time;
  Clock::time_point drawn_at_;
  std::string text_;  // empty while nothing is to be shown
  bool is_shown_ = false;
};

}  // namespace atomlab::sim
