// The priorities of Burckhardt et al.'s probabilistic concurrency testing (PCT). The warp with the
// highest priority runs for as long as it can, and at a few seeded points it drops to the lowest.
// So a warp or a whole block can stand still while all the others go as far as they can.
//
// PCT draws its points from the length of a run, which a seed alone does not give. Here their
// distances are drawn on a logarithmic scale, and count only the steps that can synchronise.
#pragma once

#include <unordered_map>

#include "machine/state.hpp"
#include "schedule/chooser.hpp"

namespace atomlab::sim {

class Priorities {
 public:
  explicit Priorities(Chooser& chooser);

  using Rank = std::array<Word, 3>;  // the lowest runs first
  Rank rank_of(const Block& block, const Warp& warp) const;

  // The warp has made a step that can synchronise.
  void count_step(const Block& block, const Warp& warp);
  void lower(const Block& block, const Warp& warp) { lowered_[key_of(block, warp)] = ++lowerings_; }

 private:
  static Word key_of(const Block& block, const Warp& warp) {
    return Word{block.index} * warp_size + warp.index;
  }

  Word salt_;
  bool by_block_;                 // a block's warps rank together, and drop together
  std::vector<Word> to_changes_;  // the steps before each point, the next one last
  std::unordered_map<Word, Word> lowered_;
  Word lowerings_ = 0;
};

}  // namespace atomlab::sim
