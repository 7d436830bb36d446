#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

#include "sim/refusal.hpp"

namespace atomlab::sim {

// The time that a whole program may take, over all its launches. An interruption ends it early.
struct Deadline {
  std::int64_t seconds = 0;  // 0 for no limit
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  static inline std::atomic<bool> interrupted = false;  // a signal handler may set it

  bool has_passed() const {
    if (interrupted) return true;
    return seconds > 0 && std::chrono::steady_clock::now() - start >= std::chrono::seconds(seconds);
  }
  // Why `subject` must stop, once the deadline has passed.
  Refusal refusal(const std::string& subject) const {
    if (interrupted) return {subject + " was interrupted"};
    return {subject + " had not ended after " + std::to_string(seconds) + " s", Limit::time};
  }
};

}  // namespace atomlab::sim
