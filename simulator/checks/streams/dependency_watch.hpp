// Follows griddepcontrol through one launch: which threads are ordered after the kernel before, and
// what the launch has done by the time that it lets the next one start. Where it is unsure, it
// takes things to be ordered.
#pragma once

#include <set>
#include <unordered_map>

#include "checks/streams/work.hpp"
#include "machine/events.hpp"

namespace atomlab::sim {

// A thread of a programmatic dependent is early until it waits, or synchronises with one that has.
class EarlyThreads {
 public:
  explicit EarlyThreads(const Launch& launch);

  Mask among(const Lanes& lanes) { return lanes.mask & ~blocks_[lanes.block].waited[lanes.warp]; }
  // The next kernel starts when every block has triggered or ended. One that waited first is
  // enough.
  bool has_block_that_waited_first() const { return has_block_that_waited_first_; }

  void on_dependency(const Lanes& lanes, DependencyStep step);
  void on_access(const Access& access);
  void on_fence(const Lanes& lanes);
  void on_arrive(const Lanes& lanes, Word barrier);
  void on_barrier(const BarrierCompletion& completion);
  void on_cluster_barrier(const Lanes& lanes, ClusterStep step);
  void on_block_end(std::uint32_t block);

 private:
  using ByWarp = std::array<Mask, warp_size>;
  struct BlockState {
    ByWarp waited{};
    ByWarp heard{};           // they have read a signal, and a fence would acquire it
    std::set<Word> barriers;  // at which a thread that waited has arrived
    std::set<Word> signals;   // in shared memory
    bool has_triggered_early = false;

    bool has_waited() const { return waited != ByWarp{}; }
  };

  const Launch& launch_;
  bool can_signal_;
  std::unordered_map<std::uint32_t, BlockState> blocks_;
  std::set<Word> signals_;  // the cells that threads have written atomically after their wait
  std::set<std::uint32_t> clusters_;  // at whose barrier such a thread has arrived
  bool has_block_that_waited_first_ = false;
};

// A fence before the trigger releases what came before it to the dependent, which then need not
// wait. This clears `is_released` for each access that some block makes with no such fence.
class TriggerReleases {
 public:
  void on_access(const Lanes& lanes, bool& is_released);
  void on_trigger(const Lanes& lanes) { blocks_[lanes.block].triggered[lanes.warp] |= lanes.mask; }
  void on_wide_fence(const Lanes& lanes);
  void on_barrier(const BarrierCompletion& completion);
  void on_block_end(std::uint32_t block);

 private:
  using Unfenced = std::set<bool*>;
  struct BlockState {
    std::array<Mask, warp_size> triggered{};
    std::unordered_map<std::uint32_t, Unfenced> by_warp;
    Unfenced before_barrier;  // any warp's fence releases these
  };
  std::unordered_map<std::uint32_t, BlockState> blocks_;
};

}  // namespace atomlab::sim
