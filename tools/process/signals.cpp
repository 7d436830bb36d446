#include "process/signals.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace atomlab::process {
namespace {

sigset_t held_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGQUIT, SIGPIPE}) sigaddset(&signals, signal);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // nohup ignores it
  return signals;
}

}  // namespace

void hold_signals() {
  std::signal(SIGCHLD, SIG_DFL);  // if it came to us ignored, no child could be waited for
  const sigset_t signals = held_signals();
  sigprocmask(SIG_BLOCK, &signals, nullptr);
}

void release_signals() {
  const sigset_t signals = held_signals();
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
}

int take_stop_signal(std::chrono::milliseconds patience) {
  const sigset_t signals = held_signals();
  const timespec time{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
  const int signal = sigtimedwait(&signals, nullptr, &time);
  if (signal == SIGCHLD) return take_stop_signal();
  return signal < 0 ? 0 : signal;
}

bool is_polite(int signal) { return signal == SIGINT || signal == SIGTERM; }

void end_by_signal(int signal) {
  std::fflush(nullptr);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal);
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  if (signal != SIGQUIT) std::raise(signal);  // SIGQUIT would leave a core file
  std::_Exit(128 + signal);
}

}  // namespace atomlab::process
