// Hashes of the machine's state, by which a search knows a state that it has seen and the hang
// monitor knows a stall that repeats. Both leave out dead registers and the wait loops' counters.

#include "machine/machine.hpp"

namespace atomlab::sim {

Word Machine::hash_threads() {
  const Program& program = launch_->program;
  Word hash = ended_hash_;
  for (Block& block : blocks_) {
    for (const Barrier& barrier : block.barriers) hash = mix(hash, barrier.votes);
    for (Warp& warp : block.warps) {
      hash = mix(mix(hash, warp.alive), warp.runnable());
      for_each_lane(warp.alive, [&](unsigned lane) {
        hash = mix(hash, warp.pc[lane]);
        const Wait* wait =
            has_lane(warp.in_wait_loop, lane) ? &innermost_wait(warp, lane) : nullptr;
        for (const auto row : program.live[warp.pc[lane]]) {
          if (wait == nullptr ||
              std::ranges::count(program.wait_loops[wait->loop].counters, row) == 0)
            hash = mix(hash, warp.registers[row][lane]);
        }
        if (!warp.threads.empty()) {
          for (const std::byte byte : warp.threads[lane].stack) hash = mix(hash, Word(byte));
          hash = mix(hash, warp.threads[lane].copies.size());
          for (const Frame& frame : warp.threads[lane].frames) {
            hash = mix(hash, frame.call);
            for (const Word saved : frame.registers) hash = mix(hash, saved);
          }
        }
        if (wait == nullptr || !has_lane(warp.parked, lane)) return;
        for (const Watch& watch : wait->watches) {  // a sum, since their order means nothing
          if (has_lane(watch.lanes, lane))
            hash += mix(watch.addresses[lane], Poller{memory_, block, warp, lane}.value_now(watch));
        }
      });
    }
  }
  return hash;
}

Word Machine::fingerprint() {
  // Whether each waiting thread is about to park is part of the state. Otherwise an idle pass would
  // lead back to a state already seen, and a search would turn away just short of every stall.
  Word hash = hash_threads();
  for (Block& block : blocks_) {
    for (Warp& warp : block.warps) {
      hash = mix(hash, warp.in_wait_loop);
      for (const Wait& wait : warp.waits) {
        if (wait.lanes != 0) hash = mix(mix(hash, wait.must_pass), wait.giving_up);
        for_each_lane(wait.lanes, [&](unsigned lane) {
          for (const Row& steering : wait.steering) hash = mix(hash, steering[lane]);
          hash = mix(hash, Poller{memory_, block, warp, lane}.sees_no_change(wait));
        });
      }
    }
  }
  const HangMonitor::Stalls& stalls = monitor_.stalls();
  hash = mix(mix(hash, memory_.hash()), stalls.last.value_or(0));
  for (const auto& [loop, passes] : stalls.at_work) hash = mix(mix(hash, loop), passes.left);
  const StallRound& round = memory_.round;
  hash = mix(mix(mix(hash, round.has_stale_read()), round.reads_newest()), stalls.some_gave_up);
  hash = mix(hash, std::hash<std::string>{}(output_));
  return weak_ != nullptr ? mix(hash, weak_->fingerprint()) : hash;
}

}  // namespace atomlab::sim
