#pragma once

#include <cstdint>
#include <string>

namespace atomlab::sim {

enum class Limit : std::uint8_t { none, memory, threads, steps, time };

// Why the simulator could not go on.
struct Refusal {
  std::string reason;
  Limit limit = Limit::none;  // the one that was passed, if a user can raise it
};

// The flag that raises a limit.
constexpr const char* flag_of(Limit limit) {
  switch (limit) {
    case Limit::none: break;
    case Limit::memory: return "--max-memory";
    case Limit::threads: return "--max-threads";
    case Limit::steps: return "--max-steps";
    case Limit::time: return "--timeout";
  }
  return "";
}

// The reason, for a user who has the flags.
inline std::string with_remedy(const Refusal& refusal) {
  if (refusal.limit == Limit::none) return refusal.reason;
  return refusal.reason + "; " + flag_of(refusal.limit) + " allows more";
}

}  // namespace atomlab::sim
