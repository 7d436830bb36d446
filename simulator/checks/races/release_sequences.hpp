// What has been released through each cell of some memory. Under weak memory a read can miss the
// latest writes, so this also keeps what had been released before each of them.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "checks/races/clock.hpp"
#include "machine/events.hpp"

namespace atomlab::sim {

// A store starts a release sequence, and atomics continue it.
struct ReleaseSequence {
  std::uint64_t id = 0;
  Clock released;
  // What only a fence.sc acquires, if that differs from `released`.
  std::optional<Clock> fenced;
  std::uint32_t last_block = 0;  // the block of the latest write
  std::uint8_t last_level = 0;   // that write's level of scope; see HappensBefore
  bool narrow = false;           // part of `released` went to this block alone
};

class ReleaseSequences {
 public:
  // A cell's key. Accesses are aligned, so the key differs for every address and size.
  static Word cell(Word address, Word size) { return 2 * address + size; }

  bool empty() const { return now_.empty() && past_.empty(); }
  // The cell's sequence as it was just before `missed`, or null.
  const ReleaseSequence* find(Word cell, Moment missed = no_moment) const;
  // `write` is the moment of the change, or `no_moment` if no read can miss it.
  ReleaseSequence& change(Word cell, Moment write);
  void erase(Word cell, Moment write);

 private:
  struct Change {
    Moment moment;
    std::optional<ReleaseSequence> before;
  };
  void remember(Word cell, Moment write);

  std::unordered_map<Word, ReleaseSequence> now_;
  std::unordered_map<Word, std::vector<Change>> past_;  // the oldest first
};

}  // namespace atomlab::sim
