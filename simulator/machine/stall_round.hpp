// What the waiting threads do from one stall of the machine to the next.
//
// The hang monitor compares two stalls without their counts of tries, whether those are kept in
// registers or in memory. That proves a kernel stuck only if no count can reach a value that is
// polled. wait_loops.cpp has ruled that out for registers, and this class follows the counts
// through the cells that the round really touched.
#pragma once

#include <map>
#include <set>

#include "machine/active.hpp"

namespace atomlab::sim {

// An address that tells the shared memory of one block from another's.
Word place_of(const Access& access, unsigned lane);

class StallRound {
 public:
  StallRound() = default;
  explicit StallRound(bool reads_newest) : is_open_(true), reads_newest_(reads_newest) {}

  // A round closes, and proves nothing, once a thread outside any wait loop touches memory.
  bool is_open() const { return is_open_; }
  bool has_stale_read() const { return is_open_ && has_stale_read_; }
  bool reads_newest() const { return is_open_ && reads_newest_; }

  void note(const Active& active, const Row& addresses, const Access& access);

  bool has_only_watched_reads(const Program& program) const;

  // The wait loops, by their numbers, whose counts may yet change what some thread polls. If
  // `others_read`, threads that made no access in this round may depend on any cell.
  std::set<std::uint32_t> loops_that_advance(const Program& program, bool others_read) const;
  // Whether this loop has touched memory for anything but to learn if it may leave.
  bool has_worked(const Program& program, std::uint32_t loop) const;

 private:
  struct WordAccess {
    Word word;  // an address, divided by four
    Pc pc;
    std::uint32_t loop;  // the outermost wait loop that the thread was in
    bool is_shared_data;
    auto operator<=>(const WordAccess&) const = default;
  };

  std::set<WordAccess> accesses_;
  std::map<Word, Word> drift_;  // by written word: 0 if the word is back at its first value
  bool is_open_ = false;
  bool reads_newest_ = false;
  bool has_stale_read_ = false;
};

}  // namespace atomlab::sim
