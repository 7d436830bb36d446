// Catches the host's faults on protected pages. Each is checked to the byte; then the page is
// opened for that one instruction, and closed at the trap which follows it.
#pragma once

#include "cudart/device.hpp"

namespace atomlab::sim {

// Only x86-64 lets a program step itself.
#ifdef __x86_64__
inline constexpr bool can_watch_host = true;
#else
inline constexpr bool can_watch_host = false;
#endif

// For before these pages are protected.
void catch_host_faults(Device& device, PageRange pages);
// The program may have put handlers of its own in place. They are called for all other faults.
void keep_catching_host_faults();

// Null if none of these pages has ever been protected. Any thread may ask this at any time.
Device* device_that_may_guard(PageRange pages);

// The host has made an access outside any runtime call, or within one.
void after_host_access(Device& device, bool has_touched_flag);

}  // namespace atomlab::sim
