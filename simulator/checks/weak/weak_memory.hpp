// Lets a read return an older value wherever the PTX memory model allows it to.
//
// Each cell keeps its latest stores, in the order in which they ran, and that is their coherence
// order. A thread must see a store if it is ordered after the store itself, or after a read that
// observed it. It may miss any stores that are newer than all those which it must see. A stale read
// sees memory with the missed stores undone. An atomic can miss stores too, if it would leave the
// older value as it is. docs/reference/weak_memory.md says which outcomes this model can produce.
#pragma once

#include <set>
#include <unordered_map>
#include <vector>

#include "checks/races/happens_before.hpp"

namespace atomlab::sim {

class WeakMemory : public StaleReads {
 public:
  explicit WeakMemory(const Launch& launch);

  void choose(const Access& access, Misses& misses) override;
  Word fingerprint() const override;

  void on_access(const Access& access) override;
  void on_fence(const Lanes& lanes) override;
  void on_arrive(const Lanes& lanes, Word barrier) override { state_.order.arrive(lanes, barrier); }
  void on_barrier(const BarrierCompletion& completion) override {
    state_.order.barrier(completion);
  }
  void on_cluster_barrier(const Lanes& lanes, ClusterStep step) override {
    state_.order.cluster_barrier(lanes, step);
  }
  void on_block_end(std::uint32_t block) override;
  std::any save() const override { return state_; }
  void restore(const std::any& saved) override { state_ = std::any_cast<const State&>(saved); }

 private:
  struct Store {
    Moment moment;
    Word before;
    Epoch writer;
    Pc pc;
    std::uint8_t offset;  // in its line
    std::uint8_t size;
    bool is_settled = false;  // all must see the store, as its history has been dropped
    std::vector<Epoch> observers;

    bool overlaps(unsigned first, unsigned bytes) const {
      return offset < first + bytes && first < unsigned{offset} + size;
    }
    bool must_be_seen_by(const Clock& clock, std::optional<ThreadId> thread) const;
  };
  using Line = std::vector<Store>;  // the stores to some aligned bytes, the oldest first
  using Lines = std::unordered_map<Word, Line>;
  static constexpr Word line_bytes = Misses::widest_access;
  static constexpr Word any_address = 0;

  struct State {
    HappensBefore order;
    Lines global;
    std::unordered_map<std::uint32_t, Lines> shared;  // by block
    std::size_t global_stores = 0;
    // By block: the threads that have released, each with the address, or any_address for a fence.
    std::unordered_map<std::uint32_t, std::set<std::pair<unsigned, Word>>> releasers;
  };

  Lines& lines_of(const Access& access, unsigned lane);
  Line* find_line(const Access& access, unsigned lane);
  void choose(const Access& access, unsigned lane, const Line& line, Misses& misses);
  bool may_precede(const Access& access, unsigned lane, const Store& missed) const;
  void observe(const Access& access, unsigned lane, Line& line);
  void add_store(const Access& access, unsigned lane, const Epoch& epoch);

  const Launch* launch_;
  bool orders_only_by_sc_fences_;
  Mask writing_back_ = 0;  // the running atomic's stale lanes, but for those whose CAS fails
  State state_;
};

}  // namespace atomlab::sim
