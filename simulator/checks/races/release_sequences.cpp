#include "checks/races/release_sequences.hpp"

#include <algorithm>

namespace atomlab::sim {
namespace {

// A wider store may have erased the sequence between each two writes of the cell's own size.
constexpr std::size_t changes_kept = 2 * (missable_stores + 1);

}  // namespace

const ReleaseSequence* ReleaseSequences::find(Word cell, Moment missed) const {
  if (const auto past = missed == no_moment ? past_.end() : past_.find(cell); past != past_.end()) {
    const auto first = std::ranges::lower_bound(past->second, missed, {}, &Change::moment);
    if (first != past->second.end()) return first->before ? &*first->before : nullptr;
  }
  const auto found = now_.find(cell);
  return found == now_.end() ? nullptr : &found->second;
}

void ReleaseSequences::remember(Word cell, Moment write) {
  std::vector<Change>& past = past_[cell];
  if (!past.empty() && past.back().moment == write) return;
  if (past.size() == changes_kept) past.erase(past.begin());
  const ReleaseSequence* before = find(cell);
  past.push_back({write, before != nullptr ? std::optional(*before) : std::nullopt});
}

ReleaseSequence& ReleaseSequences::change(Word cell, Moment write) {
  if (write != no_moment) remember(cell, write);
  return now_[cell];
}

void ReleaseSequences::erase(Word cell, Moment write) {
  if (write != no_moment && now_.contains(cell)) remember(cell, write);
  now_.erase(cell);
}

}  // namespace atomlab::sim
