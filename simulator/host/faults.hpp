// Catches the host's faults on protected pages. Each is checked to the byte; then the page is
// opened for that one instruction, and closed at the trap which follows it.
#pragma once

#include "host/watch.hpp"

namespace atomlab::sim {

bool is_in_c_library(const void* code);

// Watching needs x86-64, where a program can step itself, and the stand-ins for the C library's
// calls. Those are not in effect if the C library comes before them, as after a dlopen.
bool can_watch_host();

// Must be called before these pages are protected.
void catch_host_faults(HostWatch& watch, PageRange pages);

// Null if none of these pages has ever been protected. Any thread may ask this at any time.
HostWatch* watch_that_may_guard(PageRange pages);

}  // namespace atomlab::sim
