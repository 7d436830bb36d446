// Which bytes of their stacks the lanes of one warp have stored to.
#pragma once

#include "machine/active.hpp"

namespace atomlab::sim {

class WrittenStacks {
 public:
  // The bytes lie within an aligned 64, as those of any one access do.
  void write(unsigned lane, Word offset, unsigned size) {
    if (bits_.size() <= offset / 64) bits_.resize(offset / 64 + 1);
    bits_[offset / 64][lane] |= low_bits(size) << offset % 64;
  }

  // A bit for each byte that the lane has not written.
  Word unwritten(unsigned lane, Word offset, unsigned size) const {
    return ~(offset / 64 < bits_.size() ? bits_[offset / 64][lane] >> offset % 64 : 0) &
           low_bits(size);
  }

  bool has_written_any(unsigned lane) const {
    return std::ranges::any_of(bits_, [=](const Row& row) { return row[lane] != 0; });
  }

  // For a call, whose frame begins at a multiple of 64 and may reuse an earlier frame's bytes.
  void forget_from(unsigned lane, Word offset) {
    for (Word n = (offset + 63) / 64; n < bits_.size(); ++n) bits_[n][lane] = 0;
  }

 private:
  std::vector<Row> bits_;
};

}  // namespace atomlab::sim
