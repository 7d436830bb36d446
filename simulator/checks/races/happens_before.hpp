// Which earlier accesses each thread is ordered after, by the PTX memory model: release and acquire
// patterns, barriers, and the order of fence.sc.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "checks/races/epoch.hpp"
#include "checks/races/release_sequences.hpp"
#include "checks/recent_map.hpp"

namespace atomlab::sim {

class HappensBefore {
 public:
  // Each fence.sc synchronises with the earlier ones, in an order that the run picks.
  enum class FenceOrder {
    as_run,  // the order of this run, which decides what a load may return
    forced   // only the order that reads of other threads' writes prove, so luck hides no race
  };
  // With `only_global`, the fences that .sync_restrict limits to shared memory are ignored.
  HappensBefore(const Launch& launch, FenceOrder fence_order, bool only_global = false);

  // Threads that are farther apart than this are ordered by whole-block barriers, or not at all.
  Apart reach() const { return reach_; }
  bool has_releases() const { return has_releases_; }     // if not, read() and write() do nothing
  bool has_released() const { return cell_sizes_ != 0; }  // if not, a plain write does nothing

  struct Times {
    Clock::Time now = 1;
    Clock::Time last_barrier = 0;  // all of the block is ordered after its accesses up to this time
  };
  Times times_of(std::uint32_t index) { return block(index).times; }
  // Returns the block's time, and advances it for the accesses that follow.
  Clock::Time advance(std::uint32_t index) { return block(index).times.now++; }
  const Clock& clock_of(ThreadId id) { return block(id.block).clock_of(id.thread); }
  // True if the access's block ended without releasing it, so that nothing can be ordered after it.
  bool is_never_released(const Epoch& epoch) const {
    return epoch.block < last_release_.size() && epoch.time > last_release_[epoch.block];
  }

  // Whether `earlier` has been released to `reader`, which lacks only the fence to acquire it.
  bool is_one_fence_away(const Epoch& earlier, ThreadId reader);

  // The parts of one lane's access, in their order. A plain read has only an epoch.
  void read(const Access& access, unsigned lane);
  Epoch epoch(const Access& access, unsigned lane);
  void write(const Access& access, unsigned lane);

  void fence(const Lanes& lanes);
  void arrive(const Lanes& lanes, Word barrier);
  void barrier(const BarrierCompletion& completion);
  void cluster_barrier(const Lanes& lanes, ClusterStep step);
  void end_block(std::uint32_t index);

  // For fingerprints, under FenceOrder::as_run. Visit is given each clock that can still order
  // something, and a name for that clock that does not depend on how the state was reached.
  using Visit = std::function<void(Word name, const Clock& clock)>;
  void visit_clocks(const Visit& visit) const;
  void visit_released(Word address, unsigned size, Moment missed, const Visit& visit) const;

 private:
  // An entry for each level of scope: the block, the cluster and the device. The cluster is a level
  // only in a launch where it differs from both others, so most launches use two entries.
  template <class T>
  using ByScope = std::array<T, 3>;

  // What a thread knew, and its own time, when it released.
  struct Release {
    Clock known;
    Clock::Time time = 0;  // 0 if the thread has not released
  };
  struct ThreadState {
    Clock known;                  // if empty, the block's
    ByScope<Clock> read;          // what relaxed reads saw, which a fence would acquire
    ByScope<Release> fence;       // what a relaxed write would release
    std::uint32_t signal = 0;     // the number of the thread's latest signal
    Clock::Time first_read = 0;   // the time of the earliest read in `read`
    Clock::Time signal_time = 0;  // the time of the latest signal
    Clock::Time inits = 0;        // the time of the latest fence.mbarrier_init
    std::uint32_t sc_scopes = 0;  // how many levels of scope its fence.sc have covered
  };
  // One fence.sc precedes another if a write after the first is read before the second. Unlike a
  // release or acquire pattern, this order holds with a barrier between the fence and the access.
  struct Relay {
    ByScope<Clock> fenced;   // what came before an earlier fence.sc
    ByScope<Clock> heard;    // what a later fence.sc would learn
    ByScope<bool> is_own{};  // `fenced` is just the thread's latest fence
    void join(const Relay& other);
  };
  // The join of the clocks of the threads that have arrived at a barrier.
  struct BarrierClocks {
    Clock known;
    Relay relay;
  };
  using CellAndThread = std::pair<Word, unsigned>;
  struct BlockState {
    Times times;
    Clock::Time last_release = 0;
    Clock known;                       // by all its threads, as of the last barrier
    std::vector<ThreadState> threads;  // empty until one differs
    ReleaseSequences cells;
    std::map<Word, BarrierClocks> arrived;  // by barrier: the threads that did a bar.arrive

    // A release operation also serves later writes of its cell, and an acquire earlier reads.
    std::map<CellAndThread, ByScope<Release>> released_at;
    std::map<CellAndThread, ByScope<Clock>> read_at;

    Clock fenced;                      // as run: what came before its fence.sc
    Relay relay;                       // forced: of all its threads, as of the last barrier
    std::map<unsigned, Relay> relays;  // forced: of each thread since then

    const Clock& clock_of(unsigned thread) const {
      return threads.empty() || threads[thread].known.empty() ? known : threads[thread].known;
    }
  };
  struct ClusterState {
    BarrierClocks arriving;
    Clock opened;
    ReleaseSequences cells;
    Clock fenced;  // as run: what came before its fence.sc
    unsigned blocks_ended = 0;
  };

  const Instruction& instruction(const Lanes& lanes) const {
    return launch_->program.code[lanes.pc];
  }
  BlockState& block(std::uint32_t index) { return blocks_[index]; }
  ThreadState& thread(ThreadId id);
  ClusterState& cluster(std::uint32_t block) { return clusters_[launch_->cluster_of(block)]; }
  bool has_cluster_level() const { return device_level_ > 1; }
  std::size_t level_of(const Instruction& instruction) const;
  std::size_t strength_of(const Instruction& instruction) const;
  bool is_morally_strong(const ReleaseSequence& sequence, std::uint32_t block,
                         const Instruction& instruction) const;
  bool is_signal(const Access& access, unsigned lane);
  void learn(ThreadId id, const Clock& clock);
  void receive(ThreadId id, const Instruction& instruction, Word cell, Moment missed);
  void end_sequences(const Access& access, unsigned lane, Moment moment);
  ByScope<Release> released_by(ThreadId id, const Instruction& write, Word cell, Clock::Time time);
  void send_relayed(ThreadId id, std::size_t scope, const Release& release,
                    ReleaseSequence& through);
  void fence(ThreadId id, const Instruction& instruction);
  void join_arrivals(std::span<const Lanes> arrivals, BarrierClocks& joined);

  const Launch* launch_;
  FenceOrder fence_order_;
  bool only_global_;
  // The next members are read from the kernel's instructions, to spare work that cannot matter.
  Apart reach_ = Apart::same_thread;
  std::size_t cluster_level_ = 1;
  std::size_t device_level_ = 1;
  bool has_releases_ = false;
  bool uses_block_scope_ = false;  // if not, no block sees more of global memory than the device
  bool keeps_released_at_ = false;
  bool keeps_read_at_ = false;
  bool relays_fences_ = false;

  RecentMap<std::uint32_t, BlockState> blocks_;
  std::map<std::uint32_t, ClusterState> clusters_;
  ReleaseSequences cells_;  // as the whole device sees them
  Clock fenced_;            // as run: what came before the fence.sc of device scope
  std::uint64_t sequences_ = 0;
  std::vector<Clock::Time> last_release_;  // by block, once it has ended
  unsigned cell_sizes_ = 0;                // the sizes in bytes of all cells so far, or-ed together
};

}  // namespace atomlab::sim
