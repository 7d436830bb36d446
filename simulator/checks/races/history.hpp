// The accesses that one place in the code has made to one cell, in full. shadow.hpp has the packed
// form, which serves until an access does not fit it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "checks/races/conflict.hpp"
#include "checks/races/happens_before.hpp"

namespace atomlab::sim {

// The thread that is making an access.
struct Accessor {
  Epoch epoch;
  const Clock& clock;
  bool follows(const Epoch& earlier) const {
    return epoch.same_thread(earlier) || earlier.is_known_to(clock);
  }
};

// An access is forgotten only when whatever races with it must race with an access that is kept.
class History {
 public:
  // Finds an access that `now` is not ordered after, by a thread far enough away for `conflict`.
  std::optional<Epoch> find_unordered(const Accessor& now, Conflict conflict,
                                      const Launch& launch) const;
  // `by_block` keeps each block's accesses apart, for atomics that may meet a block-scoped atomic.
  void add(const Accessor& now, Word stored, bool by_block, const HappensBefore& order);
  const Epoch& latest() const { return latest_; }
  // The value that all the kept accesses stored, if they agree.
  std::optional<Word> only_value() const {
    return one_value_ ? std::optional(value_) : std::nullopt;
  }

 private:
  // The earlier accesses that the latest may not be ordered after.
  struct Concurrent {
    std::vector<Epoch> epochs;
    std::size_t compact_at = 8;
    bool is_final = false;  // an access was never released, so it races with all later ones
    Clock checked_by;       // knows the first `checked` epochs
    std::size_t checked = 0;
  };
  void compact(const Accessor& now, bool by_block, const HappensBefore& order);

  Word value_ = 0;
  Epoch latest_;
  bool one_value_ = true;
  bool one_block_ = true;
  std::shared_ptr<Concurrent> concurrent_;  // shared with snapshots until it changes
};

}  // namespace atomlab::sim
