// The signals that ask this process to stop. They are held back and taken at chosen moments, so
// that none can cut short a report or the removal of temporary files.
#pragma once

#include <chrono>

namespace atomlab::process {

struct Interrupted {
  int signal;
};

// Holds the stop signals, and SIGCHLD, until release_signals().
void hold_signals();
void release_signals();

// Waits for a held signal, and gives it if it asks to stop. Gives 0 once a child has ended or the
// time is up.
int take_stop_signal(std::chrono::milliseconds patience = {});

// Ctrl-C or SIGTERM, after which a result is still wanted.
bool is_polite(int signal);

// A shell leaves a loop on Ctrl-C only if the command died of the signal.
[[noreturn]] void end_by_signal(int signal);

}  // namespace atomlab::process
