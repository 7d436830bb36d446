// Keeps a launch's latest accesses and fences, so that a race or a stale read can be explained by
// what its two threads really did. Adding is cheap; asking is slow, and rare.
#pragma once

#include <array>
#include <map>
#include <set>
#include <vector>

#include "checks/recent_map.hpp"
#include "machine/events.hpp"
#include "sim/record.hpp"

namespace atomlab::sim {

// One thread's access or fence.
struct LaneAccess {
  Pc pc = 0;
  ThreadId thread;
  Word step = 0;
  std::uint32_t barriers = 0;  // how many barriers of any kind its block had passed
  const Region* region = nullptr;
  std::uint32_t offset = 0;
  unsigned size = 0;
  bool changed = false;  // it changed the cell's value
  bool is_stale = false;

  bool overlaps(const LaneAccess& other) const {
    return region == other.region && offset < Word{other.offset} + other.size &&
           other.offset < Word{offset} + size &&
           (region->space != Space::shared || thread.block == other.thread.block);
  }
  // Whether this access precedes `later` by program order, or through a barrier.
  bool leads_to(const LaneAccess& later) const {
    return step < later.step && thread.block == later.thread.block &&
           (thread == later.thread || barriers < later.barriers);
  }
};

class RecentAccesses : public Listener {
 public:
  void on_launch(const Launch& launch) override;
  void on_access(const Access& access) override;
  void on_fence(const Lanes& lanes) override;
  void on_barrier(const BarrierCompletion& completion) override {
    ++barriers_[completion.arrivals[0].block];
  }
  void on_cluster_barrier(const Lanes& lanes, ClusterStep step) override {
    if (step == ClusterStep::wait) ++barriers_[lanes.block];
  }
  void on_block_end(std::uint32_t block) override { barriers_.erase(block); }

  bool is_listening() const { return launch_ != nullptr; }
  LaneAccess lane_access(const Access& access, unsigned lane);
  // The latest access by `thread` from `place` to the bytes of `later`, provided that every atomic
  // and fence since then is still kept.
  std::optional<LaneAccess> find_before(const LaneAccess& later, Pc place, ThreadId thread) const;
  // The loads by which the writing thread has read the same bytes, since it last wrote them.
  std::set<Pc> reads_before(const LaneAccess& write) const;
  // The atomics by which the accessing thread took a lock or a slot that it has not given back.
  std::vector<LaneAccess> claims_held(const LaneAccess& access);
  // Whether the loser's last look at one of another thread's `claims` found the cell taken.
  bool has_lost_claim(const LaneAccess& loser, const std::vector<LaneAccess>& claims) const;
  // The signal and the wait that were meant to order the two accesses, if either falls short.
  std::optional<Link> link_between(const LaneAccess& earlier, const LaneAccess& later);

 private:
  struct Entry {
    Lanes lanes;
    Word step;
    const Region* region;
    std::uint32_t barriers;
    Mask writers;
    Mask changed;
    Mask stale;
    std::array<std::uint32_t, warp_size> offsets;
  };
  // Each kind has its own ring, so that a flood of one kind does not evict the others.
  enum Kind { plain, strong_shared, strong_global, fences, kinds };
  struct Ring {
    std::vector<Entry> entries;
    Word added = 0;
  };
  Entry& add(Kind kind);
  // The block's wanted accesses in the steps after `from` and up to `to`, the newest first.
  template <class Wanted>
  std::vector<LaneAccess> find_all(std::initializer_list<Kind> among, std::uint32_t block,
                                   Word from, Word to, Wanted wanted,
                                   std::size_t most = ~std::size_t{0}) const;
  const Instruction& at(Pc pc) const { return launch_->program.code[pc]; }
  bool may_wait(const LaneAccess& read);
  Missing missing_at(const LaneAccess& atomic, bool (*orders)(Order), const LaneAccess& from,
                     const LaneAccess& to, bool across) const;

  const Launch* launch_ = nullptr;
  std::array<Ring, kinds> rings_;
  Word step_ = 0;
  RecentMap<std::uint32_t, std::uint32_t> barriers_;  // by block
  std::map<std::pair<const Instruction*, bool>, bool> waits_;
};

}  // namespace atomlab::sim
