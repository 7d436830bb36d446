// An epoch, as in FastTrack: who made an access and when. Also the clock entries that cover it.
//
// Each block counts its own time, which advances at every synchronisation. A clock has entries for
// threads, for whole warps and for whole blocks, so that a barrier needs only one entry.
//
// A relaxed write after a fence is a signal. Whoever acquires through it is ordered after the write
// itself (PTX's observation order), so the last block may reset its ticket counter with a plain
// store. A signal has a time to itself, and a clock names it by its number since its thread's
// last fence. A number can be used again, since the next fence releases all signals before it.
#pragma once

#include <array>

#include "checks/races/clock.hpp"
#include "sim/device_model.hpp"
#include "sim/facts.hpp"

namespace atomlab::sim {

static_assert(default_device.threads_per_block <= 1 << 10, "keys and epochs give a thread 10 bits");
constexpr Clock::Key thread_key(Word block, unsigned thread) { return block << 11 | thread; }
constexpr Clock::Key warp_key(Word block, unsigned warp) { return block << 11 | (1024 + warp); }
constexpr Clock::Key block_key(Word block) { return block << 11 | 2047; }
// For a thread's mbarrier.init alone, which is all that a fence.mbarrier_init releases.
constexpr Clock::Key inits_key(Word block, unsigned thread) {
  return Word{1} << 61 | thread_key(block, thread);
}
constexpr Clock::Key signal_key(Word block, Word thread, Word number) {
  return Word{1} << 63 | block << 32 | number << 10 | thread;
}
inline constexpr Clock::Key nobody_key = Word{1} << 62;
inline constexpr std::uint32_t last_signal_number = (1 << 22) - 1;

struct Epoch {
  std::uint32_t block = 0;
  std::uint32_t thread : 10 = 0;
  std::uint32_t signal : 22 = 0;  // the signal's number, or 0 for any other access
  Clock::Time time = 0;

  ThreadId id() const { return {block, thread}; }
  bool same_thread(const Epoch& other) const {
    return block == other.block && thread == other.thread;
  }
  bool is_known_to(const Clock& clock) const { return !clock.empty() && clock.reaches(entries()); }
  // Like is_known_to(), but the answer may be no where only a deferred join would say yes.
  bool is_quickly_known_to(const Clock& clock) const {
    return !clock.empty() && clock.quickly_reaches(entries());
  }
  bool is_init_known_to(const Clock& clock) const {
    return !clock.empty() &&
           clock.reaches(std::array{Clock::Entry{inits_key(block, thread), time}});
  }

 private:
  std::array<Clock::Entry, 4> entries() const {
    return {{{block_key(block), time},
             {thread_key(block, thread), time},
             {warp_key(block, thread / warp_size), time},
             {signal_key(block, thread, signal), time}}};
  }
};

}  // namespace atomlab::sim
