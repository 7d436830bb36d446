#include "cudart/interruption.hpp"

#include <atomic>

#include "machine/deadline.hpp"
#include "sim/supervision.hpp"

namespace atomlab::sim {
namespace {

std::atomic<int> calls_under_way = 0;

// Ctrl-C is followed by atomcheck's signal, so a second one must not cut the saving short.
void on_interruption(int signal) {
  if (Deadline::interrupted.exchange(true) || calls_under_way > 0) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void catch_interruptions() {
  for (const int signal : {SIGINT, SIGTERM, wind_down_signal()}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_handler = on_interruption;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

void defer_interruption() { ++calls_under_way; }

bool allow_interruption() {
  --calls_under_way;
  return !Deadline::interrupted;
}

}  // namespace atomlab::sim
