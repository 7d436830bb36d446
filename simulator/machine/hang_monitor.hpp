// Parks threads that poll without getting anywhere, and proves a kernel stuck.
//
// Parking only delays a thread, which any schedule may do, so it cannot make a result wrong. The
// proof is separate: when nothing can run, every parked thread goes round once more, and if the
// machine then stalls in the very same state, it always will. stall_round.hpp says when two stalls
// that differ only in their counts of tries are as good as the same.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "machine/load_store.hpp"

namespace atomlab::sim {

// One thread's view of what it polls.
struct Poller {
  LoadStoreUnit& memory;
  Block& block;
  Warp& warp;
  unsigned lane;

  Word value_now(const Watch& watch) const {
    return memory.address_space.peek(block, warp, lane, watch.addresses[lane], watch.size)
        .value_or(~watch.values[lane]);
  }
  bool sees_no_change(const Wait& wait) const {
    return std::ranges::all_of(wait.watches, [&](const Watch& watch) {
      return !has_lane(watch.lanes, lane) || value_now(watch) == watch.values[lane];
    });
  }
};

class HangMonitor {
 public:
  // The passes that a loop at work may make before its threads are parked again.
  struct FreePasses {
    Word granted = 32;
    Word left = 0;
  };
  struct Stalls {
    std::optional<Word> last;                     // the hash of the threads at the latest stall
    std::map<std::uint32_t, FreePasses> at_work;  // by loop
    bool some_gave_up = false;
  };

  explicit HangMonitor(const Launch& launch) : launch_(&launch) {}

  void note_start() { ++started_; }

  // Call at the top of a wait loop. Parks the lanes whose next pass would repeat their last, and
  // returns them.
  Mask park_idle_lanes(LoadStoreUnit& memory, Block& block, Warp& warp, Mask lanes,
                       std::uint32_t loop);
  // The active lanes have polled these values, `offset` bytes after these addresses.
  static void watch(const Active& active, const Row& addresses, Word offset, const Row& values);
  // These lanes' stores have changed memory. In a loop with a barrier, other threads may race with
  // the next pass, so the lanes must make that pass before they can park.
  static void note_work(const Active& active, Mask lanes);
  // The lanes have come to `pc`, and so left the loops that do not hold it.
  static void leave_loops(const Program& program, Warp& warp, Mask lanes, Pc pc);
  static void wake(LoadStoreUnit& memory, Block& block, Warp& warp);
  static bool is_giving_up(const Warp& warp, unsigned lane);

  // See Machine::resolve_stall(). `state` hashes the threads; the StallRound covers memory.
  bool resolve_stall(LoadStoreUnit& memory, std::vector<Block>& blocks, const Events& events,
                     Word state, bool may_wait);
  bool has_only_bounded_waits(const std::vector<Block>& blocks) const;
  const Stalls& stalls() const { return stalls_; }

 private:
  Fault fault_of(Fault::Kind kind, LoadStoreUnit& memory, std::vector<Block>& blocks,
                 const Lanes& lanes) const;
  bool is_sure_to_repeat(const StallRound& round, const std::vector<Lanes>& parked,
                         bool some_cycle);

  const Launch* launch_;
  Word started_ = 0;
  Stalls stalls_;
};

}  // namespace atomlab::sim
