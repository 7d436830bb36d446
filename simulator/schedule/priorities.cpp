#include "schedule/priorities.hpp"

namespace atomlab::sim {

Priorities::Priorities(Chooser& chooser)
    : salt_(chooser.below(Word{1} << 32)), by_block_(chooser.below(3) != 0) {
  constexpr unsigned most_changes = 3, longest_distance_bits = 8;
  to_changes_.resize(chooser.below(most_changes + 1));
  for (Word& steps : to_changes_)
    steps = 1 + chooser.below(Word{2} << chooser.below(longest_distance_bits));
}

Priorities::Rank Priorities::rank_of(const Block& block, const Warp& warp) const {
  const auto lowered = lowered_.find(key_of(block, warp));
  return {lowered == lowered_.end() ? 0 : lowered->second, by_block_ ? mix(salt_, block.index) : 0,
          mix(~salt_, key_of(block, warp))};
}

void Priorities::count_step(const Block& block, const Warp& warp) {
  if (to_changes_.empty() || --to_changes_.back() > 0) return;
  to_changes_.pop_back();
  for (const Warp& other : block.warps) {
    if (by_block_ || &other == &warp) lower(block, other);
  }
}

}  // namespace atomlab::sim
